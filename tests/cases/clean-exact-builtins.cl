//! about Built-ins and conversions that every device must compute to the same bits.
//! kernel exact
//! global 1024
//! local 64
//! arg buffer float 1024 random -1000 1000
//! arg buffer float 16384 fill 0
//! expect clean
__kernel void exact(__global const float* in, __global float* all) {
  const int i = get_global_id(0);
  const float x = in[i], y = in[i ^ 1];
  __global float* out = all + 16 * i;
  int exponent;
  float whole;
  out[0] = nextafter(x, y);
  out[1] = copysign(fmod(x, 7.3f), y);
  out[2] = ldexp(frexp(x, &exponent), i % 9);
  out[3] = fract(x, &whole);
  out[4] = modf(y, &whole);
  out[5] = fdim(x, y);
  out[6] = remainder(x, y);
  out[7] = fma(x, y, in[i ^ 2]);
  out[8] = rint(x * 0.3f);
  out[9] = maxmag(x, fmin(y, 3));
  out[10] = as_int(x);
  out[11] = convert_float_rtz(as_uint(y));
  out[12] = (long)as_int(x) * as_int(y);
}
