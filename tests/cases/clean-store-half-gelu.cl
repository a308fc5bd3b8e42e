//! about Activations are stored as half into a ushort buffer; a last-bit float difference can move one to the next half.
//! kernel gelu_half
//! global 4096
//! local 128
//! arg buffer float 16384 random -5 5
//! arg buffer ushort 16384 fill 0
//! expect clean
#define STORE(v, i, p) vstore_half4_rte(v, i, (__global half*)(p))

float4 gelu(float4 x) {
  return 0.5f * x * (1.0f + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

__kernel void gelu_half(__global const float* in, __global ushort* out) {
  const size_t i = get_global_id(0);
  STORE(gelu(vload4(i, in)), i, out);
}
