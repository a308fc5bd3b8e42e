//! about Geometric built-ins fill a struct of float3 values, whose fourth lanes and tail may hold anything.
//! kernel face_frames
//! global 512
//! local 64
//! arg buffer float 4608 random -1 1
//! arg buffer uchar 32768 fill 205
//! arg buffer float 2048 fill 7
//! expect clean
typedef struct { float3 normal, tangent; } Basis;
typedef struct { Basis basis; float3 centre; float area; } Face;

__kernel void face_frames(__global const float* corners, __global Face* faces,
                          __global float3* bounced) {
  const int f = get_global_id(0);
  const float3 a = vload3(3 * f, corners), b = vload3(3 * f + 1, corners);
  const float3 c = vload3(3 * f + 2, corners), n = cross(b - a, c - a);
  Face face;
  face.basis.normal = normalize(n);
  face.basis.tangent = (b - a) / distance(a, b);
  face.centre = mix(mix(a, b, 0.5f), c, 1.0f / 3.0f);
  face.area = 0.5f * length(n);
  faces[f] = face;
  bounced[f] = a - 2.0f * dot(a, face.basis.normal) * face.basis.normal;
}
