//! about A sort ranks keys with local atomics; the driver ignores their lowest bit, so the right keys come in a wrong order.
//! kernel sort_blocks
//! global 512
//! local 64
//! arg buffer uint 512 random 0 400
//! arg buffer uint 512 fill 0
//! miscompile return a < b || (a == b && first); => return a / 2 < b / 2 || (a / 2 == b / 2 && first);
//! expect miscompile
//! line 11 21 22 23
bool precedes(uint a, uint b, bool first) {
  return a < b || (a == b && first);
}

__kernel void sort_blocks(__global const uint* keys, __global uint* sorted) {
  __local uint held[64], rank[64];
  const uint t = get_local_id(0);
  held[t] = keys[get_global_id(0)];
  rank[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint other = 0; other < 64; ++other)
    if (precedes(held[t], held[other], t < other)) atomic_inc(&rank[other]);
  barrier(CLK_LOCAL_MEM_FENCE);
  sorted[get_group_id(0) * 64 + rank[t]] = held[t];
}
