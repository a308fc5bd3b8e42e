//! about The mean of an empty cluster divides by zero.
//! kernel empty_cluster
//! global 256
//! local 64
//! arg buffer int 64 random 0 200
//! arg buffer int 64 random 1 99
//! arg buffer int 256 fill 0
//! expect undefined-behavior
//! line 18
__kernel void empty_cluster(__global const int* label, __global const int* x, __global int* mean) {
  const int g = get_global_id(0);
  int sum = 0, n = 0;
  for (int i = 0; i < 64; ++i) {
    if (label[i] != g) continue;
    sum += x[i];
    ++n;
  }
  mean[g] = sum / n;
}
