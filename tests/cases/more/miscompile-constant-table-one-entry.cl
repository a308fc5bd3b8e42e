//! about The driver corrupts one entry of a two-dimensional constant table.
//! kernel dither
//! global 32 32
//! local 8 8
//! arg buffer uchar 1024 random 0 256
//! arg buffer uchar 1024 fill 0
//! miscompile { 15, 7, 13, 5 } => { 15, 7, 12, 5 }
//! expect miscompile
//! line 10 12 14 17 18
__constant uchar bayer[4][4] = {
  { 0, 8, 2, 10 }, { 12, 4, 14, 6 },
  { 3, 11, 1, 9 }, { 15, 7, 13, 5 }
};
int threshold(__constant uchar *row, int x) { return row[x & 3] * 16 + 8; }
__kernel void dither(__global const uchar *grey, __global uchar *ink) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int t = threshold(bayer[y & 3], x);
  ink[y * 32 + x] = grey[y * 32 + x] > t ? 255 : 0;
}
