//! about Cuckoo hashing by atomic_xchg with a stash; the nest in which a key ends depends on timing.
//! kernel cuckoo
//! global 4096
//! local 64
//! arg buffer uint 4096 random 1 500000
//! arg buffer uint 6144 fill 0
//! arg buffer uint 4096 fill 0
//! arg buffer uint 1 fill 0
//! expect clean
uint nest(uint key, uint way) {
  uint h = (key ^ (way * 0x9e3779b9u)) * 0x85ebca6bu;
  h ^= h >> 15;
  return way * 2048 + ((h * 0xc2b2ae35u) >> 21);
}
__kernel void cuckoo(__global const uint* in, __global uint* table, __global uint* stash, __global uint* stashed) {
  const uint i = get_global_id(0);
  uint key = in[i] * 4096u + i, way = 0;
  for (int step = 0; step < 24; ++step) {
    key = atomic_xchg(&table[nest(key, way)], key);
    if (key == 0) return;
    way = (way + 1) % 3;
  }
  stash[atomic_inc(stashed)] = key;
}
