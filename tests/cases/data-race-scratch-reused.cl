//! about A reduction helper is called twice, and the second call overwrites the slot that others still read the first result from.
//! kernel stretch_contrast
//! global 2048
//! local 128
//! arg buffer int 2048 random -900 900
//! arg buffer int 2048 fill 0
//! expect data-race
//! line 11 17
int group_max(__local int* work, int value) {
  const int t = get_local_id(0);
  work[t] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int span = 64; span > 0; span >>= 1) {
    if (t < span) work[t] = max(work[t], work[t + span]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return work[0];
}

__kernel void stretch_contrast(__global const int* in, __global int* out) {
  __local int work[128];
  const int v = in[get_global_id(0)];
  const int high = group_max(work, v);
  const int low = -group_max(work, -v);
  out[get_global_id(0)] = 255 * (v - low) / max(high - low, 1);
}
