//! about The nearest of nearly parallel vectors is chosen by cosine, so rounding decides some winners.
//! kernel best_match
//! global 1024
//! local 64
//! arg buffer float 4096 random 0.99 1.01
//! arg buffer float 128 random 0.99 1.01
//! arg buffer int 1024 fill -1
//! arg buffer float 1024 fill 0
//! arg int 32
//! expect clean
__kernel void best_match(__global const float4* queries, __constant float4* codes,
                         __global int* winner, __global float* similarity, int code_count) {
  const int i = get_global_id(0);
  const float4 q = normalize(queries[i]);
  float best = -INFINITY;
  int at = 0;
  for (int c = 0; c < code_count; ++c) {
    const float cosine = dot(q, codes[c]) / length(codes[c]);
    if (cosine > best) {
      best = cosine;
      at = c;
    }
  }
  winner[i] = at;
  similarity[i] = best;
}
