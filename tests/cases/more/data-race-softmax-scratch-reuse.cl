//! about The scratch is reused before everyone has read the maximum.
//! kernel softmax_scratch_reuse
//! global 256
//! local 64
//! arg buffer float 256 random -2 2
//! arg buffer float 256 fill 0
//! expect data-race
//! line 19 20
__kernel void softmax_scratch_reuse(__global const float* x, __global float* out) {
  __local float t[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  t[l] = x[g];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = 32; s; s /= 2) {
    if (l < s) t[l] = fmax(t[l], t[l + s]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float top = t[0];
  t[l] = exp(x[g] - top);
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int j = 0; j < 64; ++j) sum += t[j];
  out[g] = t[l] / sum;
}
