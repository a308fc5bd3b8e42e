//! about The driver's bounds test loses the very last element, so only the last group's float sum is off.
//! kernel block_norms
//! global 2048
//! local 128
//! arg buffer float 2000 random 0.5 1.5
//! arg buffer float 16 fill 0
//! arg local 512
//! arg int 2000
//! miscompile i < count ? => i + 1 < count ?
//! expect miscompile
//! line 15 20
__kernel void block_norms(__global const float* v, __global float* norms, __local float* work,
                          int count) {
  const int i = get_global_id(0), t = get_local_id(0);
  work[t] = i < count ? powr(v[i], 1.5f) : 0.0f;
  for (int span = get_local_size(0) >> 1; span; span >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < span) work[t] += work[t + span];
  }
  if (t == 0) norms[get_group_id(0)] = powr(work[0], 1.0f / 1.5f);
}
