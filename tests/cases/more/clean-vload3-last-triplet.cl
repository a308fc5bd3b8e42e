//! about Packed triplets are moved with vload3 and vstore3 up to the very last element of odd-sized buffers.
//! kernel fold_points
//! global 333
//! arg buffer float 999 random -4 4
//! arg buffer float 999 fill 0
//! arg float 1 2 3 0
//! expect clean
float3 fold(float3 p, float3 limit) {
  float4 t;
  t.xz = fmin(fabs(p.zx), limit.xz);
  t.y = fmax(p.y, -limit.y);
  return t.xyz;
}
__kernel void fold_points(__global const float *xyz, __global float *out, float4 limit) {
  float keep[3];
  vstore3(fold(vload3(get_global_id(0), xyz), limit.xyz), 0, keep);
  vstore3(vload3(0, keep).zyx, get_global_id(0), out);
}
