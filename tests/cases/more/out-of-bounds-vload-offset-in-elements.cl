//! about The offset of vload8 is given in elements although it counts whole vectors.
//! kernel decimate
//! global 64
//! local 16
//! arg buffer float 512 random 0 1
//! arg buffer float 64 fill 0
//! expect out-of-bounds
//! line 15 16
float hsum(float8 v) {
  const float4 a = v.lo + v.hi;
  const float2 b = a.even + a.odd;
  return b.x + b.y;
}
__kernel void decimate(__global const float *in, __global float *out) {
  const int first = get_global_id(0) * 8;
  out[get_global_id(0)] = hsum(vload8(first, in)) * 0.125f;
}
