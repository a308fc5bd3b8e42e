//! about A bilinear upscale clamps its column but reads one row past the bottom of the image.
//! kernel upscale2x
//! global 48 40
//! arg buffer float 480 random 0 1
//! arg buffer float 1920 fill 0
//! arg int 24 20
//! expect out-of-bounds
//! line 9 13 15
#define PIXEL(col, row) src[(row) * size.x + (col)]
__kernel void upscale2x(__global const float* src, __global float* dst, int2 size) {
  const int2 o = (int2)(get_global_id(0), get_global_id(1)), p = o / 2;
  const float2 f = convert_float2(o & 1) * 0.5f;
  const int x1 = min(p.x + 1, size.x - 1), y1 = min(p.y + 1, size.y);
  const float top = mix(PIXEL(p.x, p.y), PIXEL(x1, p.y), f.x);
  const float bottom = mix(PIXEL(p.x, y1), PIXEL(x1, y1), f.x);
  dst[o.y * 2 * size.x + o.x] = mix(top, bottom, f.y);
}
