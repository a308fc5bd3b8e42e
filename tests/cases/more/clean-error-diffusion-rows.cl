//! about Error diffusion along each row turns one rounding difference into a different bit pattern.
//! kernel dither_rows
//! global 128
//! arg buffer uchar 32768 random 0 256
//! arg buffer uint 1024 fill 0
//! arg float 2.2
//! expect clean
__kernel void dither_rows(__global const uchar* grey, __global uint* bits, float gamma) {
  const int row = get_global_id(0);
  float carry = 0.0f, carry2 = 0.0f;
  for (int word = 0; word < 8; ++word) {
    uint out = 0;
    for (int b = 0; b < 32; ++b) {
      const float want = half_powr((grey[row * 256 + word * 32 + b] + 0.5f) / 256.0f, gamma) + carry;
      const float got = step(0.5f, want), err = want - got;
      out |= (uint)got << b;
      carry = carry2 + 0.7f * err;
      carry2 = 0.3f * err;
    }
    bits[row * 8 + word] = out;
  }
}
