//! about The driver clears the low bit of a few amounts added to an atomic hash table of account totals.
//! kernel group_by
//! global 2048
//! local 128
//! arg buffer int 2048 random 1 300
//! arg buffer int 2048 random 1 100000
//! arg buffer int 1024 fill 0
//! miscompile cents[row] => (cents[row] & (row % 256 == 77 ? ~1 : ~0))
//! expect miscompile
//! line 19
typedef struct { int key, sum; } Slot;
__kernel void group_by(__global const int* account, __global const int* cents, __global Slot* table) {
  const int row = get_global_id(0), key = account[row];
  uint h = (uint)key * (uint)key * 2246822519u >> 23;
  for (;; h = (h + 1) % 512) {
    const int held = atomic_cmpxchg(&table[h].key, 0, key);
    if (held == 0 || held == key) break;
  }
  atomic_add(&table[h].sum, cents[row]);
}
