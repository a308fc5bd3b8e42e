//! about Keys that collide take slots in order of arrival, and a parallel array counts each key.
//! kernel count_keys
//! global 2048
//! local 64
//! arg buffer uint 2048 random 1 700
//! arg buffer uint 1024 fill 0
//! arg buffer uint 1024 fill 0
//! arg uint 1023
//! expect clean
#define EMPTY 0u
uint stir(uint k) {
  k = (k ^ (k >> 7)) * 0x85ebca6bu;
  return k ^ (k >> 15);
}

__kernel void count_keys(__global const uint* keys, __global uint* table, __global uint* counts,
                         uint mask) {
  const uint key = keys[get_global_id(0)];
  for (uint probe = 0; probe <= mask; ++probe) {
    const uint slot = (stir(key) + probe) & mask;
    const uint held = atomic_cmpxchg(table + slot, EMPTY, key);
    if (held == EMPTY || held == key) {
      atomic_inc(counts + slot);
      return;
    }
  }
}
