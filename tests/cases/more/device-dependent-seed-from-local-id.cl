//! about A dropout mask is seeded from the group and local numbers although the driver chooses the local size.
//! kernel dropout
//! global 96 40
//! arg buffer float 3840 random -1 1
//! arg buffer float 3840 fill 0
//! arg uint 12345
//! expect device-dependent
//! line 16 17 18
static uint wang(uint s) {
  s = (s ^ 61u ^ s >> 16) * 9u;
  s = (s ^ s >> 4) * 0x27d4eb2du;
  return s ^ s >> 15;
}
__kernel void dropout(__global const float* x, __global float* y, uint seed) {
  const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  const uint stream = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  const uint lane = get_local_id(1) * 16 + get_local_id(0);
  y[i] = wang(wang(seed + stream) + lane) & 3u ? x[i] * (4.0f / 3.0f) : 0.0f;
}
