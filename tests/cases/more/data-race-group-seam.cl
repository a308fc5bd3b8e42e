//! about An in-place filter reads one cell that the next group writes.
//! kernel group_seam
//! global 256
//! local 64
//! arg buffer float 257 random 0 1
//! expect data-race
//! line 13 16
__kernel void group_seam(__global float* u) {
  __local float t[65];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  t[l] = u[g];
  if (l == 63) t[64] = u[g + 1];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  float flux = t[l + 1] - t[l];
  u[g] = t[l] + 0.4f * flux;
}
