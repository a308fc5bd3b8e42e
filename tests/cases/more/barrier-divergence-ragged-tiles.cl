//! about The tile loop starts at the local id, so its trip count differs.
//! kernel ragged_tiles
//! global 256
//! local 64
//! arg buffer float 100 random 0 1
//! arg buffer float 256 fill 0
//! expect barrier-divergence
//! line 14 16 18
__kernel void ragged_tiles(__global const float* mass, __global float* out) {
  __local float t[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  float s = 0;
  for (int i = l; i < 100; i += 64) {
    t[l] = mass[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    s += t[l / 2] / (1 + g);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[g] = s;
}
