//! about The driver forgets one lane's head flag in a segmented scan, so a few sums run across segments.
//! kernel segmented
//! global 4096
//! local 128
//! arg buffer int 4096 random 1 50
//! arg buffer uchar 4096 random 0 8
//! arg buffer int 4096 fill 0
//! miscompile head[l] = tag[i] == 0; => head[l] = tag[i] == 0 && l != 96;
//! expect miscompile
//! line 15
__kernel void segmented(__global const int* in, __global const uchar* tag, __global int* out) {
  __local int sum[128], head[128];
  const int i = get_global_id(0), l = get_local_id(0);
  sum[l] = in[i];
  head[l] = tag[i] == 0;
  for (int d = 1; d < 128; d <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const int s = l >= d ? sum[l - d] : 0, h = l >= d ? head[l - d] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!head[l]) { sum[l] += s; head[l] = h; }
  }
  out[i] = sum[l];
}
