//! about A maturity beyond the last knot makes a binary search return an index one past a private curve.
//! kernel discount_factors
//! global 1024
//! local 32
//! arg buffer float 1024 random 0.1 8.1
//! arg buffer float 8 random 0.01 0.05
//! arg buffer float 1024 fill 0
//! expect out-of-bounds
//! line 17 23
#define KNOTS 8
static float rate_at(const float* curve, float t) {
  int lo = 0, hi = KNOTS;
  while (lo < hi) {
    const int mid = (lo + hi) / 2;
    if (mid + 1.0f < t) lo = mid + 1; else hi = mid;
  }
  return curve[lo];
}
__kernel void discount_factors(__global const float* maturity, __global const float* zero, __global float* df) {
  const int i = get_global_id(0);
  float shocked[KNOTS];
  for (int k = 0; k < KNOTS; ++k) shocked[k] = zero[k] + 1e-4f * (i % 25);
  df[i] = exp(-maturity[i] * rate_at(shocked, maturity[i]));
}
