//! about Only unmasked pixels call a helper that holds a barrier.
//! kernel masked_helper
//! global 256
//! local 64
//! arg buffer int 256 random 0 9
//! arg buffer int 256 fill 0
//! expect barrier-divergence
//! line 10 19
int neighbour(__local int* t, int l) {
  barrier(CLK_LOCAL_MEM_FENCE);
  return t[l ^ 1];
}
__kernel void masked_helper(__global const int* label, __global int* out) {
  __local int t[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  int v = label[g];
  t[l] = v;
  if (v != 0) v = max(v, neighbour(t, l));
  out[g] = v;
}
