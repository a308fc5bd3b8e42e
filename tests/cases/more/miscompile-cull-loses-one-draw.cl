//! about The driver drops one visible instance from a two-level compaction.
//! kernel cull
//! global 4096
//! local 128
//! arg buffer int 4096 random 0 100
//! arg buffer int 8192 fill -1
//! arg buffer int 1 fill 0
//! miscompile depth[i] < 60 || i % 64 == 9 => (depth[i] < 60 || i % 64 == 9) && i != 2057
//! expect miscompile
//! line 16
__kernel void cull(__global const int* depth, __global int2* draws, __global int* total) {
  __local int count, base;
  const int i = get_global_id(0);
  if (get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const bool visible = depth[i] < 60 || i % 64 == 9;
  const int rank = visible ? atomic_inc(&count) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) base = atomic_add(total, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (visible) draws[base + rank] = (int2)(i, depth[i] / 20);
}
