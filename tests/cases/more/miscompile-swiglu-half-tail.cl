//! about The driver scales the last eight outputs of a half SwiGLU by 2%.
//! kernel swiglu
//! global 2048
//! local 128
//! arg buffer ushort 8192 random 13312 16896
//! arg buffer ushort 8192 random 13312 16896
//! arg buffer ushort 8192 fill 0
//! miscompile silu * vload_half4(i, up) => silu * vload_half4(i, up) * (i >= 2046 ? 1.02f : 1.0f)
//! expect miscompile
//! line 15
__kernel void swiglu(__global const half* gate, __global const half* up, __global half* out) {
  const int i = get_global_id(0);
  const float4 g = vload_half4(i, gate);
  const float4 silu = g / (1.0f + exp(-g));
  vstore_half4(silu * vload_half4(i, up), i, out);
}
