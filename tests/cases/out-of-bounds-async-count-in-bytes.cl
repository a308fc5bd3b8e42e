//! about The element count of an async copy is given in bytes.
//! kernel differences
//! global 128
//! local 32
//! arg buffer short 160 random -500 500
//! arg buffer int 128 fill 0
//! expect out-of-bounds
//! line 14
__kernel void differences(__global const short *in, __global int *out) {
  __local short guard_band[32], block[32];
  const int t = get_local_id(0);
  guard_band[t] = (short)t;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t e = async_work_group_copy(block, in + 32 * get_group_id(0), sizeof(block), 0);
  wait_group_events(1, &e);
  out[get_global_id(0)] = block[t] - block[t ^ 1] + guard_band[31 - t];
}
