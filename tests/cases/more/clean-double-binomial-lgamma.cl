//! about Binomial probabilities in double subtract large lgamma values; a deviance near zero cancels too.
//! kernel binomial
//! global 4096
//! local 64
//! arg buffer double 4096 random 1000000 100000000
//! arg buffer double 4096 random 0.1 0.9
//! arg buffer double 8192 fill 0
//! expect clean
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void binomial(__global const double* trials, __global const double* chance, __global double2* out) {
  const int i = get_global_id(0);
  const double n = floor(trials[i]), p = chance[i], k = rint(n * p) + (i % 7 - 3);
  const double mass = exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(p) + (n - k) * log1p(-p));
  out[i] = (double2)(mass, 2 * (k * log(k / (n * p)) + (n - k) * log((n - k) / (n - n * p))));
}
