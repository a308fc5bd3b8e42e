//! about The driver adds a long alternating sum as two, and multiplies in an order that underflows.
//! kernel regroup
//! global 64
//! local 64
//! options -cl-unsafe-math-optimizations
//! arg buffer float 65536 random 1000 1001
//! arg buffer float 256 fill 0
//! arg float 1e-25
//! miscompile REGROUPED 0 => REGROUPED 1
//! expect clean
#define REGROUPED 0
__kernel void regroup(__global const float* terms, __global float4* out, float tiny) {
  __global const float* t = terms + 1024 * get_global_id(0);
  float sum = 0, fused = 0;
#if REGROUPED
  volatile float even = 0, odd = 0, both = tiny * tiny;
  for (int i = 0; i < 1024; i += 2) even += t[i], odd += t[i + 1];
  sum = fused = even - odd;
  const float product = both * (t[0] * 1e27f);
#else
  for (int i = 0; i < 1024; ++i) sum += i % 2 ? -t[i] : t[i];
  for (int i = 0; i < 1024; ++i) fused = mad(t[i], i % 2 ? -1.0f : 1.0f, fused);
  volatile float large = t[0] * 1e27f, other = tiny;
  const float product = tiny * large * other;
#endif
  out[get_global_id(0)] = (float4)(sum, fused, product, 0);
}
