//! about A ragged max-pool loads local slots that nothing wrote, but a ternary discards them.
//! kernel ragged_pool
//! global 512
//! local 64
//! arg buffer int 8 random 5 60
//! arg buffer float 512 random -5 5
//! arg buffer float 512 fill -99
//! expect clean
__kernel void ragged_pool(__global const int* length, __global const float* in, __global float* out) {
  __local float line[64 + 4];
  const int t = get_local_id(0), n = length[get_group_id(0)];
  if (t < n) line[t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  float best = -FLT_MAX;
  for (int k = 0; k < 4; ++k) {
    const float v = line[t + k];
    best = t + k < n ? fmax(best, v) : best;
  }
  if (t < n) out[get_global_id(0)] = best;
}
