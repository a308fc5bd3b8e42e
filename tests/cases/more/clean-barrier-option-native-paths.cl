//! about Monte Carlo paths built from native functions are knocked out when they touch a barrier.
//! kernel down_and_out
//! global 2048
//! local 64
//! options -cl-mad-enable
//! arg buffer float 2048 fill 0
//! arg buffer uchar 2048 fill 0
//! arg float 100 98 0.03 0.3 85
//! expect clean
typedef struct { float spot, strike, rate, vol, floor_level; } Contract;
static float uniform01(uint* s) {
  *s ^= *s << 13; *s ^= *s >> 17; *s ^= *s << 5;
  return ((*s >> 9) + 0.5f) * 0x1p-23f;
}
__kernel void down_and_out(__global float* payoff, __global uchar* lived, Contract c) {
  const uint id = get_global_id(0);
  uint seed = (id + 1u) * 2654435761u;
  const float dt = 1.0f / 64;
  float s = c.spot;
  int day = 0;
  do {
    const float r = native_sqrt(fabs(2.0f * native_log(uniform01(&seed))));
    const float z = r * native_cos(6.2831853f * uniform01(&seed));
    s *= native_exp((c.rate - 0.5f * c.vol * c.vol) * dt + c.vol * 0.125f * z);
  } while (s > c.floor_level && ++day < 64);
  payoff[id] = day == 64 ? native_exp(-c.rate) * fdim(s, c.strike) : 0.0f;
  lived[id] = (uchar)day;
}
