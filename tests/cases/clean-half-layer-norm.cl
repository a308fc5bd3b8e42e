//! about A layer norm keeps its mean, variance and result in half arithmetic.
//! kernel layer_norm
//! global 256
//! local 32
//! arg buffer float 8192 random -2 2
//! arg buffer float 32 random 0.5 1.5
//! arg buffer ushort 8192 fill 0
//! expect clean
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define WIDTH 32
typedef half real_t;
__kernel void layer_norm(__global const float* x, __global const float* gamma, __global real_t* y) {
  const size_t row = get_global_id(0) * WIDTH;
  real_t v[WIDTH], mean = 0, var = 0;
  for (int c = 0; c < WIDTH; ++c) mean += v[c] = (real_t)x[row + c];
  mean /= (real_t)WIDTH;
  for (int c = 0; c < WIDTH; ++c) var += (v[c] - mean) * (v[c] - mean);
  const real_t inv = rsqrt(var / (real_t)WIDTH + (real_t)0.001f);
  for (int c = 0; c < WIDTH; ++c) y[row + c] = (v[c] - mean) * inv * (real_t)gamma[c] + (real_t)0.125f;
}
