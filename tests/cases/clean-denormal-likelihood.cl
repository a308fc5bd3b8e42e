//! about Products of probabilities sink into the denormals, which a device may flush; their logarithm is then -inf.
//! kernel path_likelihood
//! options -cl-denorms-are-zero
//! global 512
//! local 64
//! arg buffer float 16384 random 0.01 0.14
//! arg buffer float 512 fill 0
//! arg buffer float 512 fill 0
//! arg int 32
//! expect clean
__kernel void path_likelihood(__global const float* emission, __global float* likelihood,
                              __global float* log_likelihood, int steps) {
  const int path = get_global_id(0), paths = get_global_size(0);
  float p = 1.0f;
  for (int s = 0; s < steps; ++s) p *= emission[s * paths + path];
  likelihood[path] = p;
  log_likelihood[path] = log(p);
}
