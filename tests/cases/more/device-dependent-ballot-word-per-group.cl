//! about No local size is given, yet each group writes one mask word as though it held exactly 32 work-items.
//! kernel alive_mask
//! global 3072
//! arg buffer float 3072 random 0 1
//! arg buffer uint 3072 fill 0
//! arg float 0.9
//! expect device-dependent
//! line 11 14 16
__kernel void alive_mask(__global const float* age, __global uint* mask, float lifetime) {
  __local uint word;
  const uint lane = get_local_id(0);
  if (lane == 0) word = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (age[get_global_id(0)] > lifetime) atomic_or(&word, 1u << lane);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) mask[get_group_id(0)] = word;
}
