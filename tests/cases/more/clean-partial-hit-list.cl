//! about A partly filled list is copied whole; only its filled part is used.
//! kernel partial_hit_list
//! global 256
//! local 64
//! arg buffer float 2048 random -1 1
//! arg buffer float 256 fill 0
//! expect clean
typedef struct { int n; float t[8]; } Hits;
Hits collect(__global const float* d) {
  Hits h;
  h.n = 0;
  for (int i = 0; i < 8; ++i) if (d[i] > 0) h.t[h.n++] = d[i];
  return h;
}
__kernel void partial_hit_list(__global const float* d, __global float* out) {
  const int g = get_global_id(0);
  Hits h = collect(d + 8 * g);
  float best = 9;
  for (int i = 0; i < h.n; ++i) best = fmin(best, h.t[i]);
  out[g] = best;
}
