//! about Row pointers in a private array, one of them one past the end and unused.
//! kernel pointer_rows
//! global 256
//! local 64
//! arg buffer float 256 random 0 1
//! arg buffer float 256 fill 0
//! expect clean
__kernel void pointer_rows(__global const float* img, __global float* out) {
  const int g = get_global_id(0);
  int x = g % 16, y = g / 16;
  __global const float* rows[3];
  rows[0] = img + max(y - 1, 0) * 16;
  rows[1] = img + y * 16;
  rows[2] = img + (y + 1) * 16;
  float s = 0;
  for (int r = 0; r < (y == 15 ? 2 : 3); ++r) s += rows[r][x];
  out[g] = s / 3;
}
