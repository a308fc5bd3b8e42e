//! about Saturating and halving built-ins work at the limits of int.
//! kernel saturating_mixer
//! global 256
//! local 64
//! arg buffer int 256 random -30000 30000
//! arg buffer int 256 fill 0
//! expect clean
__kernel void saturating_mixer(__global const int* in, __global int* out) {
  const int g = get_global_id(0);
  int a = convert_int_sat(in[g] * 1048576.0f);
  int b = mad_sat(in[g], 100000, a);
  int mid = rhadd(a, b);
  uint gap = abs_diff(a, b);
  long wide = upsample(mul_hi(a, b), gap);
  out[g] = sub_sat(mid, (int)(wide >> 40)) ^ (int)clz(gap);
}
