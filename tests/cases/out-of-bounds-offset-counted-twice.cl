//! about The host launches with a global offset and the kernel adds it again, so the last stores land past the end.
//! kernel fade_tail
//! global 1024
//! local 64
//! offset 4
//! arg buffer float 1028 random -1 1
//! arg buffer ushort 1028 fill 0
//! arg int 4
//! expect out-of-bounds
//! line 14
__kernel void fade_tail(__global const float* in, __global half* out, int first) {
  const int i = get_global_id(0);
  const float gain = 1.0f - (i - first) / 1024.0f;
  vstore_half(in[i] * gain, first + i, out);
}
