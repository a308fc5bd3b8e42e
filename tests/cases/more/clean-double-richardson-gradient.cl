//! about A gradient check in double by central differences; the reported error is amplified rounding.
//! kernel check_gradient
//! global 2048
//! local 64
//! arg buffer double 2048 random -4 4
//! arg buffer double 2048 fill 0
//! arg buffer float 2048 fill 0
//! arg buffer int 2048 fill 0
//! expect clean
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
double mish(double x) { return x * tanh(log1p(exp(x))); }
__kernel void check_gradient(__global const double* in, __global double* numeric, __global float* error, __global int* best_step) {
  const int i = get_global_id(0);
  const double x = in[i], t = tanh(log1p(exp(x))), exact = t + x * (1 - t * t) / (1 + exp(-x));
  double least = 1e9, chosen = 0, h = 1e-3;
  int best = 0;
  for (int k = 0; k < 8; ++k, h *= 0.25) {
    const double d = (mish(x + h) - mish(x - h)) / (2 * h);
    if (fabs(d - exact) < least) { least = fabs(d - exact); chosen = d; best = k; }
  }
  numeric[i] = chosen; error[i] = (float)least; best_step[i] = best;
}
