//! about A transpose indexes its local tile with a padded pitch but declares it without the padding.
//! kernel transpose
//! global 32 32
//! local 8 8
//! arg buffer float 1024 iota
//! arg buffer float 1024 fill 0
//! arg int 32
//! expect out-of-bounds
//! line 13 17 19
#define TILE 8
#define PITCH (TILE + 1)
__kernel void transpose(__global const float* in, __global float* out, int n) {
  __local float tile[TILE * TILE];
  const int2 l = (int2)(get_local_id(0), get_local_id(1));
  const int2 corner = (int2)(get_group_id(0), get_group_id(1)) * TILE;
  const int2 from = corner + l, to = corner.yx + l;
  tile[l.y * PITCH + l.x] = in[from.y * n + from.x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[to.y * n + to.x] = tile[l.x * PITCH + l.y];
}
