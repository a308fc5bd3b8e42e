//! about A double pendulum is integrated far into chaos, and the step of its first flip is recorded.
//! kernel pendulum
//! global 24 24
//! arg buffer float 2304 fill 0
//! arg buffer int 576 fill 0
//! arg int 700
//! arg float 0.02
//! expect clean
static float2 accel(float2 th, float2 w) {
  float c;
  const float s = sincos(th.x - th.y, &c), den = 2.0f - c * c;
  const float a = -w.y * w.y * s - 19.62f * sin(th.x), b = w.x * w.x * s - 9.81f * sin(th.y);
  return (float2)(a - c * b, 2.0f * b - c * a) / den;
}
__kernel void pendulum(__global float4* state, __global int* flipped, int steps, float dt) {
  const int x = get_global_id(0), y = get_global_id(1);
  float2 th = (float2)(1.5f + 0.06f * x, 1.0f + 0.08f * y), w = 0.0f;
  int first = -1;
  for (int n = 0; n < steps; ++n) {
    const float2 wm = w + 0.5f * dt * accel(th, w);
    w = clamp(w + dt * accel(th + 0.5f * dt * w, wm), -20.0f, 20.0f);
    th += dt * wm;
    if (first < 0 && fabs(th.y) > M_PI_F) first = n;
  }
  state[y * 24 + x] = (float4)(th, w);
  flipped[y * 24 + x] = first;
}
