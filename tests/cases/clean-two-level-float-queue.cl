//! about Computed floats queue up in local memory, and each group reserves room for its queue with one global atomic.
//! kernel collect_outliers
//! global 4096
//! local 128
//! arg buffer float 4096 random -4 4
//! arg buffer float 4096 fill 0
//! arg buffer int 1 fill 0
//! arg float 2.5
//! expect clean
__kernel void collect_outliers(__global const float* z, __global float* tails, __global int* total,
                               float limit) {
  __local float queue[128];
  __local int queued, start;
  const int t = get_local_id(0);
  if (t == 0) queued = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const float v = z[get_global_id(0)];
  if (fabs(v) > limit) queue[atomic_inc(&queued)] = 0.5f * erfc(v * M_SQRT1_2_F);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t == 0) start = atomic_add(total, queued);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < queued) tails[start + t] = queue[t];
}
