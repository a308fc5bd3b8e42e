//! about A hue of exactly 360 degrees matches no case of the switch, which leaves the colour unset.
//! kernel convert_hsv
//! global 2048
//! local 64
//! arg buffer short 2048 random 0 361
//! arg buffer float 4096 random 0.2 1
//! arg buffer float 6144 fill 0
//! expect uninitialized-read
//! line 13 24 25 26
static void hsv_to_rgb(int hue, float s, float v, float3* rgb) {
  const float f = (hue % 60) / 60.0f;
  const float4 k = v * (1.0f - s * (float4)(0.0f, 1.0f, f, 1.0f - f));
  switch (hue / 60) {
    case 0: *rgb = k.xwy; break;
    case 1: *rgb = k.zxy; break;
    case 2: *rgb = k.yxw; break;
    case 3: *rgb = k.yzx; break;
    case 4: *rgb = k.wyx; break;
    case 5: *rgb = k.xyz; break;
  }
}
__kernel void convert_hsv(__global const short* hue, __global const float2* sv, __global float* out) {
  const size_t i = get_global_id(0);
  float3 rgb;
  hsv_to_rgb(hue[i], sv[i].x, sv[i].y, &rgb);
  vstore3(rgb * 255.0f, i, out);
}
