//! about The driver reuses a local value loaded before a barrier in the last round of a pointer-jumping loop.
//! kernel list_rank
//! global 256
//! local 64
//! arg buffer int 256 random 1 20
//! arg buffer int 256 fill 0
//! miscompile add = cost[to]; => add = round == 5 ? first : cost[to];
//! expect miscompile
//! line 19 20 21 24
__kernel void list_rank(__global const int *edge, __global int *total) {
  __local int cost[65], next[65];
  const int t = get_local_id(0);
  cost[t] = edge[get_global_id(0)];
  next[t] = t + 1;
  if (t == 0) { cost[64] = 0; next[64] = 64; }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int first = cost[min(t + 32, 64)];
  for (int round = 0; round < 6; ++round) {
    const int to = next[t], hop = next[to], add = cost[to];
    barrier(CLK_LOCAL_MEM_FENCE);
    cost[t] += add; next[t] = hop;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  total[get_global_id(0)] = cost[t] * 32 + first;
}
