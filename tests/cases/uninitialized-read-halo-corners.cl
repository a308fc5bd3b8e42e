//! about A tile's halo is loaded on four sides, but a 3 x 3 filter also reads its corners.
//! kernel box_blur
//! global 32 32
//! local 8 8
//! arg buffer float 1156 random 1 2
//! arg buffer float 1024 fill 0
//! expect uninitialized-read
//! line 12 23 24
#define SRC(dx, dy) padded[(gy + 1 + (dy)) * 34 + gx + 1 + (dx)]

__kernel void box_blur(__global const float* padded, __global float* out) {
  __local float tile[10][10];
  const int gx = get_global_id(0), gy = get_global_id(1);
  const int x = get_local_id(0) + 1, y = get_local_id(1) + 1;
  tile[y][x] = SRC(0, 0);
  if (x == 1) tile[y][0] = SRC(-1, 0);
  if (x == 8) tile[y][9] = SRC(1, 0);
  if (y == 1) tile[0][x] = SRC(0, -1);
  if (y == 8) tile[9][x] = SRC(0, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) sum += tile[y + dy][x + dx];
  out[gy * 32 + gx] = sum / 9.0f;
}
