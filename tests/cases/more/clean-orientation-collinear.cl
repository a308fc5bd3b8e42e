//! about The orientation of nearly collinear points takes its sign from how the products were contracted.
//! kernel orient
//! options -cl-mad-enable
//! global 8192
//! local 128
//! arg buffer float 32768 random -50 50
//! arg buffer float 8192 random 0 1
//! arg buffer char 8192 fill 0
//! arg buffer float 8192 fill 0
//! expect clean
__kernel void orient(__global const float4* segments, __global const float* along, __global char* side, __global float* area) {
  const int i = get_global_id(0);
  const float2 a = segments[i].xy, b = segments[i].zw, c = mix(a, b, along[i]);
  const float det = (a.x - c.x) * (b.y - c.y) - (a.y - c.y) * (b.x - c.x);
  side[i] = (det > 0.0f) - (det < 0.0f);
  area[i] = 0.5f * det;
}
