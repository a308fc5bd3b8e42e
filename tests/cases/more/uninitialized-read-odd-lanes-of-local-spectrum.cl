//! about Real samples fill the even lanes of local vectors and the imaginary lanes are never zeroed.
//! kernel first_butterfly
//! global 256
//! local 64
//! arg buffer float 512 random -1 1
//! arg buffer float 1024 fill 0
//! arg local 1024
//! expect uninitialized-read
//! line 10 12 14 15
__kernel void first_butterfly(__global const float2 *samples, __global float4 *out, __local float4 *z) {
  const int t = get_local_id(0);
  z[t].even = samples[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  const float4 a = z[t & 31], b = z[t | 32];
  out[get_global_id(0)] = t < 32 ? a + b : a - b;
}
