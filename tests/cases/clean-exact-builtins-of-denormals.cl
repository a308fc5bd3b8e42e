//! about Exact built-ins see a denormal on one device and zero on the other.
//! kernel tiny
//! options -cl-denorms-are-zero
//! global 256
//! local 64
//! arg buffer int 256 iota
//! arg buffer float 1024 fill 0
//! arg buffer int 256 fill 0
//! miscompile as_float(bits[i] + 1) => as_float(bits[i] >> 20)
//! expect clean
__kernel void tiny(__global const int* bits, __global float4* out, __global int* exponents) {
  const int i = get_global_id(0);
  const float x = as_float(bits[i] + 1);
  out[i] = (float4)(ceil(x), floor(-x), sign(x), ldexp(x, 100));
  exponents[i] = convert_int_rtp(x);
}
