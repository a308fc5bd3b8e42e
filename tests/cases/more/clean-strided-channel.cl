//! about A strided copy gathers one channel and scatters it back.
//! kernel strided_channel
//! global 256
//! local 64
//! arg buffer short 768 random -999 999
//! arg buffer short 768 fill 0
//! expect clean
__kernel void strided_channel(__global const short* in, __global short* out) {
  __local short t[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  int base = get_group_id(0) * 192;
  event_t e = async_work_group_strided_copy(t, in + base + 2, 64, 3, 0);
  wait_group_events(1, &e);
  t[l] = convert_short_sat(t[l] * 50);
  barrier(CLK_LOCAL_MEM_FENCE);
  e = async_work_group_strided_copy(out + base + 2, t, 64, 3, 0);
  out[3 * g] = in[3 * g];
  wait_group_events(1, &e);
}
