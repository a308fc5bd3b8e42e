//! about The homogeneous lane is never set but enters a dot product.
//! kernel plane_lane
//! global 256
//! local 64
//! arg buffer float 768 random -1 1
//! arg buffer float 256 fill 0
//! expect uninitialized-read
//! line 11 15 16
__kernel void plane_lane(__global const float* pos, __global float* out) {
  const int g = get_global_id(0);
  float4 p;
  p.xyz = vload3(g, pos);
  p.xy *= 2.0f;
  const float4 plane = (float4)(0.6f, 0.0f, 0.8f, -0.5f);
  float d = dot(p, plane);
  out[g] = fabs(d);
}
