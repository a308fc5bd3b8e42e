//! about A macro hides a barrier inside a loop that each work-item leaves at its own step.
//! kernel cheapest
//! global 256
//! local 64
//! arg buffer uint 256 random 0 100000
//! arg buffer uint 4 fill 0
//! expect barrier-divergence
//! line 9 15 16
#define FOLD(s) { best[t] = min(best[t], best[t + s]); barrier(CLK_LOCAL_MEM_FENCE); }
__kernel void cheapest(__global const uint *cost, __global uint *out) {
  __local uint best[64];
  const uint t = get_local_id(0);
  best[t] = cost[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint s = 32; s > t; s >>= 1)
    FOLD(s)
  if (!t) out[get_group_id(0)] = best[0];
}
