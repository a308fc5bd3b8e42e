//! about Newton's method on an erfc price under fast relaxed math; iteration counts and wings differ.
//! kernel implied
//! options -cl-fast-relaxed-math
//! global 4096
//! local 128
//! arg buffer float 4096 random 70 140
//! arg buffer float 4096 random 0.1 2
//! arg buffer float 4096 random 0.12 0.6
//! arg buffer float 4096 fill 0
//! arg buffer int 4096 fill 0
//! expect clean
float call_price(float k, float t, float s, float* vega) {
  const float w = s * sqrt(t), d = log(100.0f / k) / w + 0.5f * w;
  *vega = 39.894228f * sqrt(t) * exp(-0.5f * d * d);
  return 50.0f * erfc(-d * M_SQRT1_2_F) - 0.5f * k * erfc((w - d) * M_SQRT1_2_F);
}
__kernel void implied(__global const float* strike, __global const float* years, __global const float* truth,
                      __global float* vol, __global int* steps) {
  const int i = get_global_id(0);
  float vega, s = 0.5f;
  const float quote = call_price(strike[i], years[i], truth[i], &vega);
  int n = 0;
  for (; n < 20; ++n) {
    const float miss = call_price(strike[i], years[i], s, &vega) - quote;
    if (fabs(miss) < 2e-5f) break;
    s = clamp(s - miss / fmax(vega, 1e-3f), 0.05f, 2.0f);
  }
  vol[i] = s;
  steps[i] = n;
}
