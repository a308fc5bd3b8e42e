//! about The halo loop stops one cell short.
//! kernel halo_right
//! global 256
//! local 64
//! arg buffer float 258 random 0 1
//! arg buffer float 256 fill 0
//! expect uninitialized-read
//! line 16 17
__kernel void halo_right(__global const float* in, __global float* out) {
  __local float t[66];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  int base = g - l;
  for (int i = l; i < 65; i += 64) t[i] = in[base + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  float s = t[l] + 2 * t[l + 1] + t[l + 2];
  out[g] = s * 0.25f;
}
