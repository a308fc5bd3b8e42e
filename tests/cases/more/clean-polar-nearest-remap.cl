//! about A log-polar remap with half_ functions picks the nearest source pixel, so a rounding picks another pixel.
//! kernel log_polar
//! global 128 64
//! local 32 4
//! arg buffer uchar 65536 random 0 256
//! arg buffer uchar 32768 fill 0
//! expect clean
__kernel void log_polar(__global const uchar4* in, __global uchar4* out) {
  const int a = get_global_id(0), r = get_global_id(1);
  const float radius = half_exp2(r * 0.09375f), angle = a * (M_PI_F / 64.0f);
  const int2 p = clamp(convert_int2_rtn(64.0f + radius * (float2)(half_cos(angle), half_sin(angle))), (int2)0, (int2)127);
  out[r * 128 + a] = in[p.y * 128 + p.x];
}
