//! about A stencil is applied in place; its barrier orders one group, but the rim belongs to other groups.
//! kernel diffuse
//! global 32 32
//! local 8 8
//! offset 1 1
//! arg buffer float 1156 random 0 100
//! arg int 34
//! expect data-race
//! line 14 16
#define U(dx, dy) heat[(y + (dy)) * pitch + x + (dx)]

__kernel void diffuse(__global float* heat, int pitch) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float around = U(-1, 0) + U(1, 0) + U(0, -1) + U(0, 1);
  barrier(CLK_GLOBAL_MEM_FENCE);
  U(0, 0) = mix(U(0, 0), 0.25f * around, 0.6f);
}
