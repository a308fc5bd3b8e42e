//! about Rounding takes the brightest pixels past the table's last interval.
//! kernel gamma_table
//! global 256
//! local 64
//! arg buffer uchar 256 iota
//! arg buffer float 17 random 0 1
//! arg buffer float 256 fill 0
//! expect out-of-bounds
//! line 16
__kernel void gamma_table(__global const uchar* img, __global const float* lut, __global float* out) {
  const int g = get_global_id(0);
  int v = img[g];
  int cell = (v + 8) >> 4;
  float f = (v - cell * 16) / 16.0f;
  float a = lut[cell];
  float b = lut[cell + 1];
  out[g] = a + f * (b - a);
}
