//! about Points take the depth buffer with atomic_min and then write their colour with a plain store that can land late.
//! kernel splat_points
//! global 2048
//! local 64
//! arg buffer uint 6144 random 0 65536
//! arg buffer uint 256 fill 4294967295
//! arg buffer uint 256 fill 0
//! expect data-race
//! line 14 15
typedef struct { uint pixel, depth, colour; } Splat;
__kernel void splat_points(__global const Splat* splats, volatile __global uint* zbuffer, __global uint* frame) {
  const Splat s = splats[get_global_id(0)];
  const uint px = s.pixel & 255u;
  if (s.depth < atomic_min(zbuffer + px, s.depth))
    frame[px] = 0xff000000u | s.colour;
}
