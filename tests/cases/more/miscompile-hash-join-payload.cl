//! about The driver stores a wrong payload for keys that probed three times or more.
//! kernel build_side
//! global 4096
//! local 128
//! arg buffer int 4096 random 0 100000
//! arg buffer int 16384 fill -1
//! miscompile table[h].y = price[i] => table[h].y = price[i] + (n >= 3)
//! expect miscompile
//! line 17
typedef struct { int x, y; } Pair;
__kernel void build_side(__global const int* price, __global Pair* table) {
  const int i = get_global_id(0), key = i * 7 + 3;
  uint h = (uint)key * 0x85ebca6bu;
  h = ((h ^ h >> 13) * 0xc2b2ae35u) >> 19;
  for (int n = 0; n < 256; ++n, h = (h + 1) & 8191) {
    if (atomic_cmpxchg(&table[h].x, -1, key) != -1) continue;
    table[h].y = price[i];
    return;
  }
}
