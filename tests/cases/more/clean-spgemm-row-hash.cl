//! about One group per row of a sparse product sums floats in a local hash table, then appends the row.
//! kernel spgemm
//! global 4096
//! local 64
//! arg buffer int 512 random 0 256
//! arg buffer float 512 random 0.1 1
//! arg buffer int 2048 random 0 300
//! arg buffer float 2048 random 0.1 1
//! arg buffer int 4096 fill -1
//! arg buffer float 4096 fill 0
//! arg buffer int 128 fill 0
//! arg buffer int 1 fill 0
//! expect clean
void add_local(volatile __local uint* p, float v) {
  uint seen = 0, want;
  do { want = seen; seen = atomic_cmpxchg(p, want, as_uint(as_float(want) + v)); } while (seen != want);
}
__kernel void spgemm(__global const int* a_col, __global const float* a_val, __global const int* b_col,
                     __global const float* b_val, __global int* c_col, __global float* c_val,
                     __global int2* c_row, __global int* nnz) {
  __local int keys[128], used, base;
  __local uint sums[128];
  const int l = get_local_id(0), row = get_group_id(0);
  for (int s = l; s < 128; s += 64) { keys[s] = -1; sums[s] = 0; }
  if (l == 0) used = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int a = row * 8 + l / 8, b = a_col[a] * 8 + l % 8, col = b_col[b];
  int place = -1, s = (col * 107) & 127;
  for (int n = 0; n < 128; ++n, s = (s + 1) & 127) {
    const int old = atomic_cmpxchg(&keys[s], -1, col);
    if (old == -1) place = atomic_inc(&used);
    if (old == -1 || old == col) { add_local(&sums[s], a_val[a] * b_val[b]); break; }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 0) { base = atomic_add(nnz, used); c_row[row] = (int2)(base, used); }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (place >= 0) { c_col[base + place] = col; c_val[base + place] = as_float(sums[s]); }
}
