//! about Lighting with native_ and fast_ functions, raised to a high power and packed into bytes.
//! kernel shade_sphere
//! global 64 64
//! local 8 8
//! arg buffer uchar 16384 fill 0
//! arg float 0.4 0.5 0.77 48
//! expect clean
__kernel void shade_sphere(__global uchar4* frame, float4 lamp) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float2 p = (float2)(x - 31.5f, y - 31.5f) * native_recip(30.0f);
  const float height = 1.0f - dot(p, p);
  float3 colour = (float3)(0.1f, 0.1f, 0.2f + 0.1f * native_sin(3.0f * p.y));
  if (height > 0.0f) {
    const float3 normal = (float3)(p, native_sqrt(height));
    const float3 halfway = fast_normalize(lamp.xyz + (float3)(0.0f, 0.0f, 1.0f));
    const float gleam = native_powr(fmax(dot(normal, halfway), 0.2f), lamp.w);
    colour = fmax(dot(normal, lamp.xyz), 0.0f) * (float3)(0.7f, 0.3f, 0.2f) + gleam;
  }
  frame[mad24(y, 64, x)] = convert_uchar4_sat((float4)(colour, 1.0f) * 255.0f);
}
