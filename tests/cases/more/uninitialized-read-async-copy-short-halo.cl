//! about An asynchronous copy brings in a block without the extra samples that the filter reads after it.
//! kernel fir5
//! global 1024
//! local 64
//! arg buffer float 1032 random -1 1
//! arg buffer float 5 random 0.1 0.4
//! arg buffer float 1024 fill 0
//! arg local 272
//! expect uninitialized-read
//! line 11 13 18 19
__kernel void fir5(__global const float* signal, __constant float* taps, __global float* out, __local float* window) {
  const size_t n = get_local_size(0);
  event_t done = async_work_group_copy(window, signal + get_group_id(0) * n, n, 0);
  wait_group_events(1, &done);
  barrier(CLK_LOCAL_MEM_FENCE);
  __local const float* w = window + get_local_id(0);
  float y = 0.0f;
  for (int k = 0; k < 5; ++k) y = mad(taps[k], *w++, y);
  out[get_global_id(0)] = y;
}
