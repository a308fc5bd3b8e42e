//! about Rotary embeddings at positions near 100,000 magnify the last bit of pow; results are stored as halves.
//! kernel rope
//! global 32 256
//! local 32 4
//! arg buffer float 16384 random -2 2
//! arg buffer int 256 random 60000 131072
//! arg buffer ushort 16384 fill 0
//! expect clean
__kernel void rope(__global const float2* q, __global const int* position, __global half* out) {
  const int d = get_global_id(0), t = get_global_id(1);
  float c;
  const float s = sincos(position[t] * pow(10000.0f, -d / 32.0f), &c);
  const float2 v = q[t * 32 + d];
  vstore_half2((float2)(v.x * c - v.y * s, v.x * s + v.y * c), t * 32 + d, out);
}
