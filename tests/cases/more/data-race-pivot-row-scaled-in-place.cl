//! about The pivot is read by the whole row while its owner overwrites it.
//! kernel scale_rows
//! global 64 64
//! local 16 16
//! arg buffer float 4096 random 1 9
//! expect data-race
//! line 10 18
#define N 16
void normalise(__local float row[N], int pivot, int col) {
  row[col] = row[col] / row[pivot];
}
__kernel void scale_rows(__global float *blocks) {
  __local float A[N][N + 1];
  const int c = get_local_id(0), r = get_local_id(1);
  __global float *cell = blocks + get_global_id(1) * 64 + get_global_id(0);
  A[r][c] = *cell;
  barrier(CLK_LOCAL_MEM_FENCE);
  normalise(A[r], r, c);
  barrier(CLK_LOCAL_MEM_FENCE);
  *cell = A[r][c];
}
