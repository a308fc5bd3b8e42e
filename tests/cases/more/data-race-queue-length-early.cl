//! about The queue length is read while others still append.
//! kernel queue_length_early
//! global 256
//! local 64
//! arg buffer int 256 random 0 99
//! arg buffer int 256 fill 0
//! arg buffer int 4 fill 0
//! expect data-race
//! line 17 18
__kernel void queue_length_early(__global const int* degree, __global int* heavy, __global int* counts) {
  __local int n;
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  if (l == 0) n = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  heavy[g] = degree[g] > 50;
  if (heavy[g]) atomic_inc(&n);
  if (l == 0) counts[get_group_id(0)] = n;
}
