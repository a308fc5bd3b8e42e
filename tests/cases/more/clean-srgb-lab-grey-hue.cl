//! about Lab chroma and hue of pixels, a quarter of them grey, where the hue is all rounding.
//! kernel to_lch
//! options -cl-mad-enable
//! global 8192
//! local 256
//! arg buffer uchar 32768 random 0 256
//! arg buffer float 32768 fill 0
//! expect clean
__kernel void to_lch(__global const uchar4* in, __global float4* out) {
  const int i = get_global_id(0);
  const uchar4 p = in[i];
  float3 c = convert_float3(p.w < 64 ? p.xxx : p.xyz) / 255.0f;
  c = select(c / 12.92f, pow((c + 0.055f) / 1.055f, (float3)2.4f), c > 0.04045f);
  float3 v = (float3)(dot(c, (float3)(0.4124f, 0.3576f, 0.1805f)) / 0.9505f, dot(c, (float3)(0.2126f, 0.7152f, 0.0722f)),
                      dot(c, (float3)(0.0193f, 0.1192f, 0.9505f)) / 1.089f);
  v = select(7.787f * v + 0.137931f, cbrt(v), v > 0.008856f);
  const float a = 500.0f * (v.x - v.y), b = 200.0f * (v.y - v.z);
  out[i] = (float4)(116.0f * v.y - 16.0f, hypot(a, b), 180.0f * atan2pi(b, a), p.w);
}
