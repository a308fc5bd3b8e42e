//! about The driver flips the sign of three terms in a transposed product summed by float compare-and-swap.
//! kernel spmv_t
//! global 2048
//! local 64
//! arg buffer int 8192 random 0 512
//! arg buffer float 8192 random 0.5 1.5
//! arg buffer float 2048 random 0.5 1.5
//! arg buffer float 512 fill 0
//! miscompile value[e] * x[row] => value[e] * (e % 3000 == 17 ? -x[row] : x[row])
//! expect miscompile
//! line 15
__kernel void spmv_t(__global const int* column, __global const float* value, __global const float* x, __global uint* y) {
  const int row = get_global_id(0);
  for (int e = row * 4; e < row * 4 + 4; ++e) {
    const float term = value[e] * x[row];
    uint seen = 0, want;
    do { want = seen; seen = atomic_cmpxchg(&y[column[e]], want, as_uint(as_float(want) + term)); } while (seen != want);
  }
}
