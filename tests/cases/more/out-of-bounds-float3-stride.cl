//! about Packed triples are indexed as float3, which takes 16 bytes.
//! kernel float3_stride
//! global 256
//! local 64
//! arg buffer float 768 random 1 2
//! arg buffer float 256 fill 0
//! expect out-of-bounds
//! line 14 15
float energy(float3 v, float mass) {
  return 0.5f * mass * dot(v, v);
}
__kernel void float3_stride(__global const float* velocity, __global float* out) {
  const int g = get_global_id(0);
  __global const float3* v = (__global const float3*)velocity;
  float3 mine = v[g];
  out[g] = energy(mine, 2.0f);
}
