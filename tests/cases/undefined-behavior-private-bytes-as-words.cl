//! about A private byte array is read as words from an odd offset.
//! kernel salted
//! global 256
//! local 64
//! arg buffer uchar 4096 random 0 256
//! arg buffer uint 256 fill 0
//! expect undefined-behavior
//! line 9 12 18
#define GET32(p) (*(const uint *)(p))
uint mix_words(const uchar *p, int words) {
  uint h = 0;
  for (; words--; p += 4) h = h * 33u ^ GET32(p);
  return h;
}
__kernel void salted(__global const uchar *keys, __global uint *out) {
  uchar buf[16] __attribute__((aligned(16)));
  for (int i = 0; i < 16; i++) buf[i] = keys[16 * get_global_id(0) + i];
  out[get_global_id(0)] = mix_words(buf + (buf[0] & 3), 3);
}
