//! about Open addressing gives each distinct key a dense code in order of arrival, with a count and the least row.
//! kernel encode
//! global 8192
//! local 256
//! arg buffer int 8192 random 0 2500
//! arg buffer int 16384 fill -1
//! arg buffer int 4096 fill -1
//! arg buffer int 8192 fill -1
//! arg buffer int 1 fill 0
//! expect clean
typedef struct { int key, code, extra_rows; uint first_row; } Entry;
__kernel void encode(__global const int* column, __global Entry* table, __global int* words,
                     __global int* slot_of, __global int* codes) {
  const uint i = get_global_id(0);
  const int key = column[i];
  uint h = (uint)key * 0x85ebca6bu;
  h = ((h ^ h >> 13) * 0xc2b2ae35u) >> 20;
  for (uint n = 1; n <= 4096; h = (h + n++) & 4095) {
    const int old = atomic_cmpxchg(&table[h].key, -1, key);
    if (old == -1) { const int code = atomic_inc(codes); table[h].code = code; words[code] = key; }
    else if (old != key) continue;
    atomic_inc(&table[h].extra_rows);
    atomic_min(&table[h].first_row, i);
    slot_of[i] = h;
    return;
  }
}
