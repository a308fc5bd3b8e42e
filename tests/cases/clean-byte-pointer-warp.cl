//! about Float images are passed as bytes with a step and an offset, and sampled at rounded rotated positions.
//! kernel warp_nearest
//! options -DT=float -DROWS_PER_ITEM=2
//! global 64 24
//! local 16 4
//! arg buffer float 3076 random 0 1
//! arg int 256
//! arg int 16
//! arg buffer uchar 12288 fill 0
//! arg int 256
//! arg int 61 47
//! arg float 0.9 0.3 -4.1 2.2
//! expect clean
#define PIXEL(base, step, offset, x, y) \
  (base + mad24(y, step, mad24(x, (int)sizeof(T), offset)))

__kernel void warp_nearest(__global const uchar* srcptr, int src_step, int src_offset,
                           __global uchar* dstptr, int dst_step, int2 size, float4 m) {
  const int x = get_global_id(0), y0 = get_global_id(1) * ROWS_PER_ITEM;
  if (x >= size.x) return;
  for (int y = y0; y < min(y0 + ROWS_PER_ITEM, size.y); ++y) {
    const int sx = convert_int_sat_rte(m.x * x + m.y * y + m.z);
    const int sy = convert_int_sat_rte(m.x * y - m.y * x + m.w);
    T v = 0;
    if (sx >= 0 && sx < size.x && sy >= 0 && sy < size.y)
      v = *(__global const T*)PIXEL(srcptr, src_step, src_offset, sx, sy);
    *(__global T*)PIXEL(dstptr, dst_step, 0, x, y) = pow(v, 0.4545f);
  }
}
