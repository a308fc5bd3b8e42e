//! about The driver skips one store to a local tile on the third pass, leaving the value from the pass before.
//! kernel matvec
//! global 256
//! local 32
//! arg buffer float 32768 random -1 1
//! arg buffer float 128 random -1 1
//! arg buffer float 256 fill 0
//! arg int 128
//! miscompile cached[t] = x[base + t]; => if (base != 64 || t != 17) cached[t] = x[base + t];
//! expect miscompile
//! line 17 18
__kernel void matvec(__global const float* a, __global const float* x, __global float* y, int n) {
  __local float cached[32];
  const int row = get_global_id(0), t = get_local_id(0);
  float sum = 0.0f;
  for (int base = 0; base < n; base += 32) {
    cached[t] = x[base + t];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; ++k) sum += a[row * n + base + k] * cached[k];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  y[row] = sum;
}
