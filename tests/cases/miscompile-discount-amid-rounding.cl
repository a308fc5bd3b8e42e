//! about The driver's discount is 0.1% off for long maturities, in a kernel whose every output also has rounding noise.
//! kernel price_calls
//! global 2048
//! local 64
//! arg buffer float 2048 random 80 120
//! arg buffer float 2048 random 0.25 3
//! arg buffer float 2048 fill 0
//! arg float 100 0.03 0.25 0
//! miscompile exp(-rate * years) => (exp(-rate * years) * (years > 2.8f ? 1.001f : 1.0f))
//! expect miscompile
//! line 20 21
float normal_cdf(float d) { return 0.5f * erfc(-d * M_SQRT1_2_F); }

__kernel void price_calls(__global const float* spot, __global const float* maturity,
                          __global float* price, float4 terms) {
  const int i = get_global_id(0);
  const float strike = terms.x, rate = terms.y, years = maturity[i];
  const float spread = terms.z * sqrt(years);
  const float d = (log(spot[i] / strike) + rate * years) / spread + 0.5f * spread;
  const float discount = exp(-rate * years);
  price[i] = spot[i] * normal_cdf(d) - strike * discount * normal_cdf(d - spread);
}
