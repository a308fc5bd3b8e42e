//! about Bond convexity comes from a second difference of three nearly equal prices.
//! kernel bond_risk
//! global 1024
//! arg buffer float 1024 random 0.01 0.09
//! arg buffer float 1024 random 1 8
//! arg buffer float 3072 fill 0
//! arg float 0.0001
//! expect clean
static float price(float y, float coupon) {
  float pv = 100.0f * pow(1.0f + y, -20.0f);
  for (int t = 1; t <= 20; t++) pv += coupon * exp(-t * log1p(y));
  return pv;
}
__kernel void bond_risk(__global const float* yield, __global const float* coupon, __global float* risk, float h) {
  const size_t i = get_global_id(0);
  const float mid = price(yield[i], coupon[i]);
  const float up = price(yield[i] + h, coupon[i]), down = price(yield[i] - h, coupon[i]);
  vstore3((float3)(mid, (down - up) / (2 * h * mid), (up - 2 * mid + down) / (h * h * mid)), i, risk);
}
