//! about A private histogram has nine bins, and the loop that clears it stops at eight.
//! kernel orientation_bins
//! global 256
//! local 64
//! arg buffer uchar 4096 random 0 180
//! arg buffer float 4096 random 0 1
//! arg buffer float 2304 fill 0
//! expect uninitialized-read
//! line 15 16 17 18
#define BINS 9

__kernel void orientation_bins(__global const uchar* angle, __global const float* weight,
                               __global float* out) {
  const int cell = get_global_id(0);
  float bins[BINS];
  for (int b = 0; b < BINS - 1; ++b) bins[b] = 0.0f;
  for (int k = cell * 16; k < cell * 16 + 16; ++k) bins[angle[k] / 20] += weight[k];
  for (int b = 0; b < BINS; ++b) out[cell * BINS + b] = bins[b];
}
