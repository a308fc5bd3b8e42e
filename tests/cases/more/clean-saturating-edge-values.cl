//! about Saturating conversions, wrapping unsigned sums and a guarded minimum-integer division meet extreme values.
//! kernel quantise
//! global 1024
//! local 128
//! arg buffer float 1024 random -60 60
//! arg buffer int 1024 random -3 3
//! arg buffer int 4096 fill 0
//! expect clean
#define SAFE_DIV(a, b) ((b) == 0 || ((a) == INT_MIN && (b) == -1) ? 0 : (a) / (b))
__kernel void quantise(__global const float *level, __global const int *step, __global int4 *out) {
  const int i = get_global_id(0);
  const float big = ldexp(level[i], 27);
  int4 r;
  r.x = convert_int_sat_rtz(big);
  r.y = SAFE_DIV(r.x, step[i]);
  r.z = as_int(as_uint(r.x) * 2654435761u + abs(r.x));
  r.w = add_sat(r.x, r.y) ^ convert_uchar_sat(i & 1 ? INFINITY : big);
  out[i] = r;
}
