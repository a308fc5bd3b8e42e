//! about Online softmax attention over half keys and values with native_exp2, stored as halves.
//! kernel attend
//! options -cl-mad-enable
//! global 1024
//! local 64
//! arg buffer float 8192 random -3 3
//! arg buffer ushort 512 random 11000 15800
//! arg buffer ushort 512 random 11000 17000
//! arg buffer ushort 8192 fill 0
//! arg buffer float 1024 fill 0
//! expect clean
__kernel void attend(__global const float8* queries, __global const half* keys, __global const half* values,
                     __global half* out, __global float* log_sum) {
  const int i = get_global_id(0);
  const float8 q = queries[i] * 0.51f;
  float8 acc = 0.0f;
  float top = -60.0f, total = 0.0f;
  for (int j = 0; j < 64; ++j) {
    const float8 k = vload_half8(j, keys);
    const float s = dot(q.lo, k.lo) + dot(q.hi, k.hi), next = fmax(top, s);
    const float keep = native_exp2(top - next), w = native_exp2(s - next);
    acc = acc * keep + w * (vload_half8(j, values) - 0.7f);
    total = total * keep + w;
    top = next;
  }
  vstore_half8_rtz(acc * native_recip(total), i, out);
  log_sum[i] = top + native_log2(total);
}
