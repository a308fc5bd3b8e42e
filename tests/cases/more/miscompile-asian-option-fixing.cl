//! about The driver leaves one fixing out of the average on a few Monte Carlo paths.
//! kernel paths
//! global 4096
//! local 128
//! arg buffer float 65536 random -1.7 1.7
//! arg buffer float 4096 fill 0
//! miscompile sum += spot; => sum += (i % 1000 == 333 && n == 15) ? 0.0f : spot;
//! expect miscompile
//! line 15
__kernel void paths(__global const float* shocks, __global float* average) {
  const int i = get_global_id(0);
  float spot = 100.0f, sum = 0.0f;
  for (int n = 0; n < 16; ++n) {
    spot *= native_exp(0.0006f + 0.05f * shocks[n * 4096 + i]);
    sum += spot;
  }
  average[i] = sum * 0.0625f;
}
