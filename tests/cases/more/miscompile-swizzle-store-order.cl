//! about The driver ignores the order of a swizzle on the left of an assignment in a rarely taken branch.
//! kernel hit_floor
//! global 1024
//! arg buffer float 4096 random -1 1
//! arg float 0.95
//! miscompile v.zx = slide; => v.xz = slide;
//! expect miscompile
//! line 12 13 17
__kernel void hit_floor(__global float4 *velocity, float limit) {
  float4 v = velocity[get_global_id(0)];
  if (v.y < -limit) {
    const float2 slide = v.zx * 0.75f;
    v.zx = slide;
    v.y *= -0.5f;
  }
  v.y -= 0.015625f;
  velocity[get_global_id(0)] = v;
}
