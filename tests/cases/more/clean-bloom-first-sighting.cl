//! about Three atomic_or calls per item; an item that set any new bit is reported as unseen.
//! kernel bloom
//! global 8192
//! local 128
//! arg buffer uint 8192 random 0 3000
//! arg buffer uint 1024 fill 0
//! arg buffer uchar 8192 fill 0
//! arg buffer uint 1 fill 0
//! expect clean
__kernel void bloom(__global const uint* items, __global uint* bits, __global uchar* fresh, __global uint* distinct) {
  const int i = get_global_id(0);
  uint h = items[i] * 0x9e3779b1u + 7u;
  const uint stride = rotate(h, 13u) * 0x85ebca6bu | 1u;
  uchar is_new = 0;
  for (int k = 0; k < 3; ++k, h += stride) {
    const uint bit = h >> 17, mask = 1u << (bit & 31);
    if (!(atomic_or(&bits[bit >> 5], mask) & mask)) is_new = 1;
  }
  fresh[i] = is_new;
  if (is_new) atomic_inc(distinct);
}
