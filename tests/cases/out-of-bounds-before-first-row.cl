//! about A backward difference guards the wrong axis, so the volume's first row reads just before the buffer.
//! kernel backward_dy
//! global 8 8 8
//! local 4 4 2
//! arg buffer float 512 random 1 2
//! arg buffer float 512 fill 0
//! arg int 8 8 8 0
//! expect out-of-bounds
//! line 15
#define VOXEL(x, y, z) (((z) * dims.y + (y)) * dims.x + (x))

__kernel void backward_dy(__global const float* field, __global float* slope, int4 dims) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const float here = field[VOXEL(x, y, z)];
  const float behind = x > 0 ? field[VOXEL(x, y - 1, z)] : here;
  slope[VOXEL(x, y, z)] = here - behind;
}
