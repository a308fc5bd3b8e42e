//! about The host passes no local size, and the kernel restarts its running total every 32 items by local id.
//! kernel segment_totals
//! global 1200
//! arg buffer int 1200 random 1 100
//! arg buffer int 1200 fill 0
//! expect device-dependent
//! line 12 14
#define SEGMENT 32

__kernel void segment_totals(__global const int* in, __global int* out) {
  const int i = get_global_id(0);
  const int lane = get_local_id(0) % SEGMENT;
  int sum = 0;
  for (int k = 0; k <= lane; ++k) sum += in[i - k];
  out[i] = sum;
}
