//! about A kernel calls another that takes local memory as an argument; zero divisors and huge floats are guarded.
//! kernel scaled_ratios
//! global 1024
//! local 64
//! offset 64
//! arg buffer int 1088 random -5000 5000
//! arg buffer int 1088 random 0 5
//! arg buffer int 1088 fill 0
//! arg buffer short 1088 fill 0
//! expect clean
__kernel void stage_ratios(__global const int* sums, __global const int* counts,
                           __local int* staged) {
  const int i = get_global_id(0);
  staged[get_local_id(0)] = counts[i] != 0 ? sums[i] / counts[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void scaled_ratios(__global const int* sums, __global const int* counts,
                            __global int* steps, __global short* scaled) {
  __local int staged[64];
  stage_ratios(sums, counts, staged);
  const int i = get_global_id(0), t = get_local_id(0);
  steps[i] = staged[t] - (t > 0 ? staged[t - 1] : 0);
  scaled[i] = convert_short_sat(staged[t] * 16.0f);
}
