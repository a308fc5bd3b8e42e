//! about Each work-item stores four bytes for a three-byte pixel, over the first byte of its neighbour's.
//! kernel bgra_to_rgb
//! global 1024
//! local 64
//! arg buffer uchar 4096 random 0 256
//! arg buffer uchar 3076 fill 0
//! expect data-race
//! line 14
#define PIXEL(p, i) ((p) + 3 * (i))
__kernel void bgra_to_rgb(__global const uchar4 *in, __global uchar *out) {
  const uint i = get_global_id(0);
  uchar4 c = in[i];
  c.xz = c.zx;
  vstore4(c, 0, PIXEL(out, i));
}
