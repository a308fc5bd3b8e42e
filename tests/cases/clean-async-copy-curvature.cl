//! about Asynchronous copies stage a second difference that cancels, in a local buffer larger than it needs.
//! kernel curvature
//! global 2048
//! local 64
//! arg buffer float 2050 random 99.9 100.1
//! arg buffer float 2048 fill 0
//! arg local 1024
//! arg float 0.3
//! expect clean
__kernel void curvature(__global const float* height, __global float* out, __local float* scratch,
                        float w) {
  const size_t t = get_local_id(0), n = get_local_size(0), first = get_group_id(0) * n;
  __local float* result = scratch + 128;
  event_t copied = async_work_group_copy(scratch, height + first, n + 2, 0);
  wait_group_events(1, &copied);
  result[t] = w * scratch[t] - 2.0f * w * scratch[t + 1] + w * scratch[t + 2];
  barrier(CLK_LOCAL_MEM_FENCE);
  copied = async_work_group_copy(out + first, result, n, 0);
  wait_group_events(1, &copied);
}
