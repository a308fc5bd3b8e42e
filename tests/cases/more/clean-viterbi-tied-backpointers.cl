//! about Viterbi decoding over nearly equal probabilities picks back-pointers among near ties.
//! kernel viterbi
//! global 256
//! local 16
//! arg buffer float 36 random 0.166665 0.166668
//! arg buffer float 24 random 0.249998 0.250002
//! arg buffer uchar 4096 random 0 4
//! arg buffer uchar 4096 fill 0
//! arg buffer float 256 fill 0
//! expect clean
enum { STATES = 6, STEPS = 16 };
__kernel void viterbi(__constant float* trans, __constant float* emit, __global const uchar* obs,
                      __global uchar* path, __global float* score) {
  const int seq = get_global_id(0);
  float v[2][STATES];
  uchar back[STEPS][STATES];
  obs += seq * STEPS;
  for (int s = 0; s < STATES; ++s) v[0][s] = log(emit[s * 4 + obs[0]]);
  for (int t = 1; t < STEPS; ++t)
    for (int s = 0; s < STATES; ++s) {
      float best = -INFINITY;
      for (int r = 0; r < STATES; ++r) {
        const float c = v[~t & 1][r] + log(trans[r * STATES + s] * emit[s * 4 + obs[t]]);
        if (c > best) best = c, back[t][s] = r;
      }
      v[t & 1][s] = best;
    }
  int s = 0;
  for (int r = 1; r < STATES; ++r) s = v[1][r] > v[1][s] ? r : s;
  score[seq] = v[1][s];
  for (int t = STEPS - 1; t >= 0; --t) {
    path[seq * STEPS + t] = s;
    if (t) s = back[t][s];
  }
}
