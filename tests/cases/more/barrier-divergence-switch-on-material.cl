//! about A switch on per-item data has a barrier in only one of its cases.
//! kernel conduct
//! global 256
//! local 64
//! arg buffer uchar 256 random 0 3
//! arg buffer int 256 random 0 900
//! expect barrier-divergence data-race
//! line 14 16 17
__kernel void conduct(__global const uchar *material, __global int *heat) {
  __local int cell[64];
  const int t = get_local_id(0), g = get_global_id(0);
  int h = heat[g];
  cell[t] = h;
  switch (material[g]) {
    case 0: h = 0; break;
    case 1:
      barrier(CLK_LOCAL_MEM_FENCE);
      h = (h + cell[(t + 17) & 63]) / 2;
      break;
    default: h -= h >> 4;
  }
  heat[g] = h;
}
