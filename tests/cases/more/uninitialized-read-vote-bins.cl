//! about Only 64 of 80 bins are cleared before the atomic votes.
//! kernel vote_bins
//! global 256
//! local 64
//! arg buffer int 256 random 0 79
//! arg buffer int 320 fill 0
//! expect uninitialized-read
//! line 15 18
__kernel void vote_bins(__global const int* angle, __global int* out) {
  __local int bins[80];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  bins[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[angle[g] % 80]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = l; i < 80; i += 64)
    out[get_group_id(0) * 80 + i] = bins[i];
}
