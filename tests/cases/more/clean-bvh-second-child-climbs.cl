//! about The second child to reach a tree node carries the merged maximum upward; heights climbed vary.
//! kernel refit
//! global 4096
//! local 128
//! arg buffer uint 4096 random 1 1000000
//! arg buffer uint 4096 fill 0
//! arg buffer uint 4096 fill 0
//! arg buffer uchar 4096 fill 0
//! expect clean
__kernel void refit(__global const uint* leaf, __global uint* mailbox, __global uint* bound, __global uchar* climbed) {
  const uint i = get_global_id(0);
  uint node = i + 4096, mine = leaf[i];
  uchar levels = 0;
  for (; levels < 12; ++levels) {
    node >>= 1;
    const uint sibling = atomic_xchg(&mailbox[node], mine);
    if (sibling == 0) break;
    mine = max(mine, sibling);
    bound[node] = mine;
  }
  climbed[i] = levels;
}
