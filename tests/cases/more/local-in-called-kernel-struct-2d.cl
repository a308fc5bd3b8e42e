//! about A kernel with a local struct is called for each colour plane by another kernel that has local memory of its own.
//! kernel rotate_rgb
//! global 16 16
//! local 8 8
//! arg buffer int 768 random 0 256
//! arg buffer int 8 random 1 5
//! expect local-in-called-kernel
//! line 11 23
typedef struct { int px[8][8]; } Block;
__kernel void rotate_blocks(__global int *plane, int gain) {
  __local Block b;
  const int x = get_local_id(0), y = get_local_id(1);
  __global int *p = plane + get_global_id(1) * 16 + get_global_id(0);
  b.px[y][x] = *p;
  barrier(CLK_LOCAL_MEM_FENCE);
  *p = gain * b.px[7 - x][y];
  barrier(CLK_LOCAL_MEM_FENCE);
}
__kernel void rotate_rgb(__global int *image, __global const int *gains) {
  __local int gain[8];
  if (get_local_id(1) == 0) gain[get_local_id(0)] = gains[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int c = 0; c < 3; c++) rotate_blocks(image + 256 * c, gain[c]);
}
