//! about A 64-point FFT and its inverse run in local memory, and the output is only the rounding residual.
//! kernel fft_self_test
//! global 512
//! local 32
//! arg buffer float 2048 random -1 1
//! arg buffer float 2048 fill 0
//! expect clean
static void fft64(__local float2* a, __local float2* b, float sign) {
  const int t = get_local_id(0);
  for (int p = 1; p < 64; p <<= 1) {
    const int k = t & (p - 1), j = 2 * t - k;
    const float c = cospi((float)k / p), s = sign * sinpi((float)k / p);
    const float2 u = a[t], v = a[t + 32] * c + (float2)(-s, s) * a[t + 32].yx;
    b[j] = u + v;
    b[j + p] = u - v;
    barrier(CLK_LOCAL_MEM_FENCE);
    __local float2* swap = a; a = b; b = swap;
  }
}
__kernel void fft_self_test(__global const float2* in, __global float2* residual) {
  __local float2 ping[64], pong[64];
  const size_t base = get_group_id(0) * 64;
  event_t e = async_work_group_copy(ping, in + base, 64, 0);
  wait_group_events(1, &e);
  barrier(CLK_LOCAL_MEM_FENCE);
  fft64(ping, pong, -1.0f);
  fft64(ping, pong, 1.0f);
  for (int k = get_local_id(0); k < 64; k += 32) residual[base + k] = ping[k] / 64.0f - in[base + k];
}
