//! about Two work-items update the halves of one byte.
//! kernel nibble_packing
//! global 256
//! local 64
//! arg buffer float 256 random 0 1
//! arg buffer uchar 128 fill 0
//! expect data-race
//! line 14 16
__kernel void nibble_packing(__global const float* w, __global uchar* packed) {
  const int g = get_global_id(0);
  float scaled = clamp(w[g], 0.0f, 1.0f) * 15.0f;
  uchar q = convert_uchar_sat_rte(scaled);
  int shift = (g & 1) * 4;
  uchar old = packed[g / 2];
  old &= ~(15 << shift);
  packed[g / 2] = old | (q << shift);
}
