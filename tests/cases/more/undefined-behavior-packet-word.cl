//! about Words are read from records that are ten bytes apart.
//! kernel packet_word
//! global 256
//! local 64
//! arg buffer uchar 2560 random 0 255
//! arg buffer uint 256 fill 0
//! expect undefined-behavior
//! line 12 15
__kernel void packet_word(__global const uchar* packets, __global uint* out) {
  const int g = get_global_id(0);
  __global const uchar* p = packets + 10 * g;
  __global const uint* words = (__global const uint*)p;
  uint h = p[8] | (p[9] << 8);
  for (int i = 0; i < 2; ++i)
    h = rotate(h ^ words[i], 7u) * 0x85ebca6bu;
  out[g] = h;
}
