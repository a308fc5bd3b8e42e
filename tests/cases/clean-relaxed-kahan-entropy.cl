//! about Relaxed maths lets the compiler delete a compensated sum's correction, which is also stored.
//! kernel row_entropy
//! options -cl-fast-relaxed-math
//! global 128
//! local 64
//! arg buffer float 32768 random -6 6
//! arg buffer float 128 fill 0
//! arg buffer float 128 fill 0
//! arg int 256
//! expect clean
#define KAHAN_ADD(sum, lost, term) \
  do { const float y = (term) - lost, t = sum + y; lost = (t - sum) - y; sum = t; } while (0)

__kernel void row_entropy(__global const float* logits, __global float* entropy,
                          __global float* residue, int classes) {
  const int r = get_global_id(0);
  __global const float* row = logits + r * classes;
  float total = 0.0f, lost = 0.0f, weighted = 0.0f;
  for (int c = 0; c < classes; ++c) {
    const float e = exp(row[c]);
    KAHAN_ADD(total, lost, e);
    weighted += e * row[c];
  }
  entropy[r] = log(total) - weighted / total;
  residue[r] = lost;
}
