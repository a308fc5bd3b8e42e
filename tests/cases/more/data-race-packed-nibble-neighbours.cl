//! about Two neighbouring work-items each rewrite their own nibble of the same byte.
//! kernel to_4bpp
//! global 64 32
//! arg buffer uchar 2048 random 0 256
//! arg buffer uchar 1024 fill 0
//! expect data-race
//! line 8 13
#define SET_NIBBLE(p, i, v) ((p)[(i) >> 1] = ((p)[(i) >> 1] & ~(15 << 4 * ((i) & 1))) | (v) << 4 * ((i) & 1))
__constant uchar bayer[2][2] = {{0, 8}, {12, 4}};
__kernel void to_4bpp(__global const uchar* grey, __global uchar* packed) {
  const int x = get_global_id(0), y = get_global_id(1), i = y * 64 + x;
  const int level = add_sat(grey[i], bayer[y & 1][x & 1]) >> 4;
  SET_NIBBLE(packed, i, level);
}
