//! about Masking and rectifying give zeros of either sign, and the build options say that the sign is free.
//! kernel masked_relu
//! options -cl-no-signed-zeros
//! global 1024
//! local 128
//! arg buffer float 4096 random -2 2
//! arg buffer uchar 4096 random 0 2
//! arg buffer float 4096 fill 1
//! arg buffer float 4096 fill 1
//! expect clean
__kernel void masked_relu(__global const float4* in, __global const uchar4* keep,
                          __global float4* active, __global float4* gradient) {
  const size_t i = get_global_id(0);
  const float4 kept = in[i] * convert_float4(keep[i]);
  active[i] = fmax(kept, 0.0f);
  gradient[i] = 0.0f - (kept + 0.0f);
}
