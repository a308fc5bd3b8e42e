//! about Cholesky of nearly singular Cauchy matrices stops at a pivot threshold; late pivots and the rank vary.
//! kernel factor
//! global 1024
//! local 64
//! arg buffer float 1024 random 0.5 3
//! arg buffer float 8192 fill 0
//! arg buffer int 1024 fill 0
//! expect clean
__kernel void factor(__global const float* shift, __global float* pivots, __global int* rank) {
  const int i = get_global_id(0);
  float a[8][8];
  for (int r = 0; r < 8; ++r) for (int c = 0; c < 8; ++c) a[r][c] = 1.0f / (r + c + shift[i]);
  int k = 0;
  for (; k < 8 && a[k][k] > 2e-8f; ++k) {
    pivots[i * 8 + k] = a[k][k];
    const float inverse = rsqrt(a[k][k]);
    for (int r = k + 1; r < 8; ++r) a[r][k] *= inverse;
    for (int r = k + 1; r < 8; ++r) for (int c = k + 1; c <= r; ++c) a[r][c] -= a[r][k] * a[c][k];
  }
  rank[i] = k;
}
