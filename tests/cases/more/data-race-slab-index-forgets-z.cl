//! about The local slot is worked out from x and y only, so the layers of a 3D group share it.
//! kernel swap_axes
//! global 8 8 8
//! local 4 4 4
//! arg buffer int 512 random 0 1000
//! arg buffer int 512 fill 0
//! expect data-race
//! line 14 16
#define LX get_local_id(0)
#define LY get_local_id(1)
#define GID ((get_global_id(2) * 8 + get_global_id(1)) * 8 + get_global_id(0))
__kernel void swap_axes(__global const int *vol, __global int *out) {
  __local int slab[4][4];
  slab[LY][LX] = vol[GID];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[GID] = slab[LX][LY];
}
