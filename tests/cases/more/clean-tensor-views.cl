//! about Views with pointers to different buffers are passed by value.
//! kernel tensor_views
//! global 256
//! local 64
//! arg buffer float 512 random -1 1
//! arg buffer float 256 random 0 1
//! arg buffer float 256 fill 0
//! expect clean
typedef struct { __global const float* p; int stride; } View;
float at(View v, int i) { return v.p[i * v.stride]; }
__kernel void tensor_views(__global const float* a, __global const float* b, __global float* out) {
  const int g = get_global_id(0);
  View u = {a + 1, 2}, v = {b + 255, -1};
  if (g & 1) { View t = u; u = v; v = t; }
  float z = at(u, g) - 0.5f * at(v, g);
  out[g] = fmax(z, 0.0f);
}
