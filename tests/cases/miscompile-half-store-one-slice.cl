//! about The driver scales one lane of a half vector by 0.5% too much, in the last slice of a volume only.
//! kernel pack_velocity
//! global 8 8 8
//! local 4 4 4
//! arg buffer float 2048 random -8 8
//! arg buffer uchar 4096 fill 0
//! arg float 0.37
//! miscompile v * damping => v * damping * (float4)(1.0f, 1.0f, z == 7 ? 1.005f : 1.0f, 1.0f)
//! expect miscompile
//! line 16
__kernel void pack_velocity(__global const float4* velocity, __global uchar* packed, float drag) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const int i = (z * 8 + y) * 8 + x;
  const float4 v = velocity[i];
  const float damping = exp(-drag * length(v.xyz) / 8.0f);
  vstore_half4(v * damping, i, (__global half*)packed);
}
