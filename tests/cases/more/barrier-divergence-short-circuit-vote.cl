//! about A group vote with barriers is the right operand of &&, so some work-items never call it.
//! kernel flag_crowded
//! global 256
//! local 64
//! arg buffer int 256 random 0 100
//! arg buffer int 256 fill 0
//! expect barrier-divergence
//! line 11 19
int group_count(__local int *n, int yes) {
  if (yes) atomic_inc(n);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *n;
}
__kernel void flag_crowded(__global const int *load, __global int *flag) {
  __local int n;
  if (get_local_id(0) == 0) n = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int v = load[get_global_id(0)];
  flag[get_global_id(0)] = v > 30 && group_count(&n, v > 60) > 20;
}
