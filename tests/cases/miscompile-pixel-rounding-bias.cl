//! about The driver truncates where it should round, so half the pixels of a float blend are one too dark.
//! kernel cross_fade
//! global 64 32
//! local 16 4
//! arg buffer uchar 2048 random 0 256
//! arg buffer uchar 2048 random 0 256
//! arg buffer uchar 2048 fill 0
//! arg float 0.3719
//! miscompile convert_uchar_sat_rte => convert_uchar_sat_rtz
//! expect miscompile
//! line 16
__kernel void cross_fade(__global const uchar* from, __global const uchar* to, __global uchar* out,
                         float alpha) {
  const int i = mad24((int)get_global_id(1), 64, (int)get_global_id(0));
  const float blend = from[i] * (1.0f - alpha) + to[i] * alpha;
  out[i] = convert_uchar_sat_rte(blend);
}
