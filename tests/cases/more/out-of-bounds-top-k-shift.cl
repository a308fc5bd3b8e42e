//! about Insertion shifts the last of four entries into a fifth slot.
//! kernel top_k_shift
//! global 256
//! local 64
//! arg buffer float 2048 random 0 1
//! arg buffer float 256 fill 0
//! expect out-of-bounds
//! line 16 17
__kernel void top_k_shift(__global const float* d, __global float* out) {
  const int g = get_global_id(0);
  float best[4] = {9, 9, 9, 9};
  for (int i = 0; i < 8; ++i) {
    float v = d[8 * g + i];
    int j = min(i, 4);
    for (; j > 0 && best[j - 1] > v; --j)
      best[j] = best[j - 1];
    best[j] = v;
  }
  out[g] = best[0] + best[1] + best[2] + best[3];
}
