//! about Ordered linear probing by atomic_max: the larger key stays and the smaller moves on. Probe counts vary.
//! kernel ordered_insert
//! global 4096
//! local 128
//! arg buffer uint 4096 random 1 500000
//! arg buffer uint 8192 fill 0
//! arg buffer int 4096 fill 0
//! expect clean
__kernel void ordered_insert(__global const uint* keys, __global uint* table, __global int* probes) {
  const int i = get_global_id(0);
  uint key = keys[i] * 4096u + i;
  uint slot = (key * 2654435761u) >> 19;
  int n = 0;
  for (; n < 512; ++n) {
    const uint old = atomic_max(&table[slot], key);
    if (old == 0) break;
    key = min(old, key);
    slot = (slot + 1) & 8191;
  }
  probes[i] = n;
}
