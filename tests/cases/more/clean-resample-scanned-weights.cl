//! about A particle filter scans native_exp weights and searches the sums; ancestors near a boundary vary.
//! kernel resample
//! global 32768
//! local 256
//! arg buffer float 32768 random -3 3
//! arg buffer int 32768 fill 0
//! arg buffer float 128 fill 0
//! expect clean
__kernel void resample(__global const float* residual, __global int* ancestor, __global float* evidence) {
  __local float sums[256];
  const int l = get_local_id(0), i = get_global_id(0);
  sums[l] = native_exp(-0.5f * residual[i] * residual[i]);
  for (int d = 1; d < 256; d <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const float left = l >= d ? sums[l - d] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[l] += left;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const float target = (l + 0.37f) * native_divide(sums[255], 256.0f);
  int at = 0;
  for (int d = 128; d > 0; d >>= 1) if (sums[at + d - 1] < target) at += d;
  ancestor[i] = i - l + at;
  if (l == 0) evidence[get_group_id(0)] = native_log(sums[255] / 256.0f);
}
