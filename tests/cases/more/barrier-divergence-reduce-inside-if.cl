//! about The reduction's barrier is inside the test for active lanes.
//! kernel reduce_inside_if
//! global 256
//! local 64
//! arg buffer int 256 random 0 99
//! arg buffer int 4 fill 0
//! expect barrier-divergence
//! line 16 18
__kernel void reduce_inside_if(__global const int* cost, __global int* out) {
  __local int t[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  t[l] = cost[g];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = 32; s; s /= 2)
    if (l < s) {
      t[l] += t[l + s];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  if (l == 0) out[get_group_id(0)] = t[0];
}
