//! about The driver clamps one pixel early, which changes only the last columns, in the groups on the right edge.
//! kernel dilate_rows
//! global 64 32
//! local 16 8
//! arg buffer uchar 1952 random 0 256
//! arg buffer uchar 1952 fill 0
//! arg int 61
//! miscompile min(x + 1, cols - 1) => min(x + 1, cols - 2)
//! expect miscompile
//! line 15 16
__kernel void dilate_rows(__global const uchar* src, __global uchar* dst, int cols) {
  const int x = get_global_id(0), row = get_global_id(1) * cols;
  if (x >= cols) return;
  const int left = max(x - 1, 0);
  const int right = min(x + 1, cols - 1);
  dst[row + x] = max(src[row + x], max(src[row + left], src[row + right]));
}
