//! about An embedded Runge-Kutta pair picks its steps from an error estimate that is a small difference.
//! kernel integrate
//! options -cl-unsafe-math-optimizations
//! global 1024
//! local 64
//! arg buffer float 2048 random -2 2
//! arg buffer float 1024 random 0.5 4
//! arg buffer int 2048 fill 0
//! arg buffer float 1024 fill 0
//! expect clean
float2 slope(float2 y, float mu) { return (float2)(y.y, mu * (1.0f - y.x * y.x) * y.y - y.x); }
__kernel void integrate(__global float2* state, __global const float* damping, __global int2* work, __global float* last_step) {
  const int i = get_global_id(0);
  const float mu = damping[i];
  float2 y = state[i];
  float t = 0.0f, h = 0.01f;
  int2 tally = 0;
  for (int n = 0; n < 200 && t < 2.0f; ++n) {
    const float2 a = slope(y, mu), b = slope(y + 0.5f * h * a, mu), c = slope(y + 0.75f * h * b, mu);
    const float2 high = y + h * (2.0f * a + 3.0f * b + 4.0f * c) / 9.0f;
    const float2 low = y + h * (7.0f * a + 6.0f * b + 8.0f * c + 3.0f * slope(high, mu)) / 24.0f;
    const float error = length(high - low) * 1e5f + 1e-6f;
    if (error <= 1.0f) { y = high; t += h; ++tally.x; } else ++tally.y;
    h = fmin(h * clamp(0.9f * powr(error, -0.3333f), 0.2f, 3.0f), 0.2f);
  }
  state[i] = y; work[i] = tally; last_step[i] = h;
}
