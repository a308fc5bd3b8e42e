//! about An index macro lacks parentheses, so a mirrored row index falls before the buffer.
//! kernel flip_vertical
//! global 24 24
//! arg buffer int 576 random 1 256
//! arg buffer int 576 fill 0
//! arg int 24
//! expect out-of-bounds
//! line 9 13
#define IDX(row, col) row * width + col
__kernel void flip_vertical(__global const int *src, __global int *dst, int width) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int height = get_global_size(1);
  const int v = src[IDX(height - 1 - y, x)];
  dst[IDX(y, x)] = 255 - v;
}
