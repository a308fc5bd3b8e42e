//! about Packed 3-vectors are loaded and stored, and a fourth lane is never set.
//! kernel packed_normals
//! global 256
//! local 64
//! arg buffer float 768 random 1 2
//! arg buffer float 768 fill 0
//! expect clean
__kernel void packed_normals(__global const float* pos, __global float* out) {
  const int g = get_global_id(0);
  float4 p;
  p.xyz = vload3(g, pos);
  float4 twice = p + p;
  float3 n = normalize(twice.xyz);
  vstore3(n, g, out);
  out[3 * g + 2] += 1.0f;
}
