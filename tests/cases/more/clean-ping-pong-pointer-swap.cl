//! about A running maximum swaps two local pointers each round and needs only one barrier a round.
//! kernel running_peak
//! global 1024
//! local 128
//! arg buffer int 1024 random -5000 5000
//! arg buffer int 1024 fill 0
//! arg local 1024
//! expect clean
#define SWAP(T, a, b) do { T t_ = a; a = b; b = t_; } while (0)
typedef __local int *lptr;
__kernel void running_peak(__global const int *price, __global int *drawdown, __local int *work) {
  const uint n = get_local_size(0), me = get_local_id(0);
  lptr src = work, dst = work + n;
  const int mine = src[me] = price[get_global_id(0)];
  for (uint d = 1; d < n; d <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[me] = me >= d ? max(src[me], src[me - d]) : src[me];
    SWAP(lptr, src, dst);
  }
  drawdown[get_global_id(0)] = src[me] - mine;
}
