//! about Each work-item averages its slot with its neighbours', which they are changing at the same time.
//! kernel smooth
//! global 1024
//! local 64
//! arg buffer int 1024 random 0 1000
//! arg buffer int 1024 fill 0
//! expect data-race
//! line 14 15 16
__kernel void smooth(__global const int* signal, __global int* out) {
  __local int tile[64];
  const int me = get_local_id(0);
  tile[me] = signal[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  const int left = tile[max(me - 1, 0)];
  const int right = tile[min(me + 1, 63)];
  tile[me] = (left + 2 * tile[me] + right) / 4;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[me];
}
