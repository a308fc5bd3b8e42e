//! about A group leaves a barrier loop together, on a flag in local memory.
//! kernel uniform_early_exit
//! global 256
//! local 64
//! arg buffer int 256 random 0 40
//! arg buffer int 256 fill 0
//! expect clean
__kernel void uniform_early_exit(__global const int* work, __global int* out) {
  __local int active;
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  int w = work[g], round;
  for (round = 0; round < 10; ++round) {
    if (l == 0) active = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    w /= 2;
    if (w) atomic_inc(&active);
    barrier(CLK_LOCAL_MEM_FENCE);
    int left = active;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!left) break;
  }
  out[g] = round + work[g];
}
