//! about The driver pairs a few appended matrix coordinates with their neighbour's value, leaving both sets of values intact.
//! kernel dense_to_coo
//! global 1024
//! local 64
//! arg buffer float 2048 random -1 1
//! arg buffer uint 1 fill 0
//! arg buffer int 2048 fill -1
//! arg buffer float 2048 fill 0
//! miscompile value[at + k] = v[k] => value[at + (n == 2 && i % 16 == 3 ? 1 - k : k)] = v[k]
//! expect miscompile
//! line 22
__kernel void dense_to_coo(__global const float* dense, volatile __global uint* nnz,
                           __global int* index, __global float* value) {
  const int i = get_global_id(0);
  float v[2];
  int where[2], n = 0;
  for (int j = 2 * i; j < 2 * i + 2; ++j)
    if (fabs(dense[j]) > 0.4f) v[n] = dense[j], where[n++] = j;
  const uint at = atomic_add(nnz, (uint)n);
  for (int k = 0; k < n; ++k) {
    index[at + k] = where[k];
    value[at + k] = v[k];
  }
}
