//! about Three-byte pixels are fetched four bytes at a time, so the last one reads a byte past the end and ignores it.
//! kernel rgb_to_grey
//! global 64 32
//! local 16 8
//! arg buffer uchar 6144 random 0 256
//! arg int 192
//! arg buffer uchar 2048 fill 0
//! arg int 64
//! expect out-of-bounds
//! line 16
#define DESCALE(v, n) (((v) + (1 << ((n) - 1))) >> (n))

__kernel void rgb_to_grey(__global const uchar* src, int src_step, __global uchar* dst,
                          int dst_step) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int4 p = convert_int4(vload4(0, src + mad24(y, src_step, 3 * x)));
  dst[mad24(y, dst_step, x)] = DESCALE(p.x * 4899 + p.y * 9617 + p.z * 1868, 14);
}
