//! about A 2D local array is declared as width by height but indexed as height by width.
//! kernel flip_tiles
//! global 32 16
//! local 16 4
//! options -DTW=16 -DTH=4
//! arg buffer int 512 random 0 256
//! arg buffer int 512 fill 0
//! expect out-of-bounds data-race
//! line 11 14 16
__kernel void flip_tiles(__global const int *in, __global int *out) {
  __local int tile[TW][TH];
  const int x = get_local_id(0), y = get_local_id(1);
  const int at = get_global_id(1) * get_global_size(0) + get_global_id(0);
  tile[y][x] = in[at];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[at] = tile[TH - 1 - y][TW - 1 - x];
}
