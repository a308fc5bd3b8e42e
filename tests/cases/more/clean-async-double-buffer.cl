//! about The next tile arrives while this one is summed.
//! kernel async_double_buffer
//! global 256
//! local 64
//! arg buffer int 1024 random 0 99
//! arg buffer int 256 fill 0
//! expect clean
__kernel void async_double_buffer(__global const int* in, __global int* out) {
  __local int t[2][64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  __global const int* src = in + get_group_id(0) * 256;
  event_t e = async_work_group_copy(t[0], src, 64, 0);
  int s = 0;
  for (int k = 0; k < 4; ++k) {
    wait_group_events(1, &e);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (k < 3) e = async_work_group_copy(t[(k + 1) & 1], src + 64 * (k + 1), 64, 0);
    s += t[k & 1][l] * t[k & 1][63 - l];
  }
  out[g] = s;
}
