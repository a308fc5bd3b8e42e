//! about Backward induction reads a neighbour that is updated in the same step.
//! kernel lattice_option
//! global 256
//! local 64
//! arg buffer float 256 random 1 9
//! arg buffer float 4 fill 0
//! expect data-race
//! line 16
__kernel void lattice_option(__global const float* payoff, __global float* price) {
  __local float v[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  v[l] = payoff[g];
  for (int n = 63; n > 0; --n) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < n) v[l] = 0.52f * v[l + 1] + 0.47f * v[l];
  }
  if (l == 0) price[get_group_id(0)] = v[0];
}
