//! about One buffer gets inexact arithmetic. The other gets exact built-ins, and is one ULP off.
//! kernel split
//! global 1024
//! local 64
//! arg buffer float 1024 random 1 1000
//! arg buffer float 1024 fill 0
//! arg buffer float 1024 fill 0
//! miscompile fmod(x, 7.0f) => as_float(as_int(fmod(x, 7.0f)) ^ 1)
//! expect miscompile
//! line 15
__kernel void split(__global const float* in, __global float* scaled, __global float* rest) {
  const int i = get_global_id(0);
  const float x = in[i];
  scaled[i] = sqrt(x) * 0.3f + x;
  rest[i] = copysign(fmod(x, 7.0f), -1.0f);
}
