//! about A filter bank built from half_ functions, which need only about ten correct bits.
//! kernel gabor_bank
//! global 16 16 8
//! local 8 4 2
//! arg buffer float 4096 fill 0
//! arg float 4.5
//! expect clean
__kernel void gabor_bank(__global float2* bank, float sigma) {
  const int x = get_global_id(0), y = get_global_id(1), turn = get_global_id(2);
  const float angle = turn * (M_PI_F / 8.0f);
  const float2 p = (float2)(x - 7.5f, y - 7.5f);
  const float along = p.x * half_cos(angle) + p.y * half_sin(angle);
  const float fade = half_exp(half_divide(-dot(p, p), 2.0f * sigma * sigma));
  bank[(turn * 16 + y) * 16 + x] = fade * (float2)(half_cos(0.9f * along), half_sin(0.9f * along));
}
