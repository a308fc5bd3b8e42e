//! about A strided async copy gathers a column, a second copy shares its event, and the result is scattered back after a barrier.
//! kernel weigh_columns
//! global 1536
//! local 48
//! arg buffer int 1536 random 0 100
//! arg buffer int 48 random 1 9
//! arg int 32
//! expect clean
__kernel void weigh_columns(__global int *m, __global const int *weights, int pitch) {
  __local int col[48], w[48], res[48];
  const int c = get_group_id(0), r = get_local_id(0);
  event_t e = async_work_group_strided_copy(col, (__global const int *)m + c, 48, pitch, 0);
  e = async_work_group_copy(w, weights, 48, e);
  wait_group_events(1, &e);
  barrier(CLK_LOCAL_MEM_FENCE);
  res[r] = col[r] * w[r] - col[47 - r];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  event_t done = async_work_group_strided_copy(m + c, (__local const int *)res, 48, pitch, 0);
  wait_group_events(1, &done);
}
