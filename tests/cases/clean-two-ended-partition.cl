//! about A quicksort step fills keys and payloads from both ends of the output using two atomic cursors.
//! kernel partition_step
//! global 2048
//! arg buffer float 2048 random -1 1
//! arg buffer float 2048 fill 0
//! arg buffer ulong 2048 fill 0
//! arg buffer int 2 fill 0
//! arg float 0.2
//! expect clean
__kernel void partition_step(__global const float* in, __global float* keys, __global ulong* rows,
                             volatile __global int* cursor, float pivot) {
  const int i = get_global_id(0), n = get_global_size(0);
  const float k = in[i];
  const int to = k < pivot ? atomic_inc(&cursor[0]) : n - 1 + atomic_dec(&cursor[1]);
  keys[to] = k;
  rows[to] = upsample((uint)i, as_uint(k));
}
