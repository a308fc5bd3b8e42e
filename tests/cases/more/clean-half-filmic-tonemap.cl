//! about A filmic tone curve is evaluated in half and rounded to 8-bit pixels.
//! kernel tonemap
//! global 64 48
//! local 16 4
//! arg buffer float 12288 random 0.01 6
//! arg buffer uchar 12288 fill 0
//! arg float 0.8
//! expect clean
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define H(x) ((half)(x))
static half3 filmic(half3 c) {
  return (c * (H(2.51f) * c + H(0.03f))) / (c * (H(2.43f) * c + H(0.59f)) + H(0.14f));
}
__kernel void tonemap(__global const float4* hdr, __global uchar4* ldr, float exposure) {
  const size_t p = get_global_id(1) * get_global_size(0) + get_global_id(0);
  half3 c = filmic(convert_half3(hdr[p].xyz) * H(exposure));
  c = pow(c, (half3)(H(0.4545f)));
  ldr[p] = (uchar4)(convert_uchar3_sat_rte(c.zyx * H(255)), (uchar)255);
}
