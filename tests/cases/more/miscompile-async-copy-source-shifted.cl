//! about The driver starts an async copy one element early for the last work-group only.
//! kernel moving_mean
//! global 512
//! local 64
//! arg buffer float 520 random 10 10.2
//! arg buffer float 512 fill 0
//! miscompile ticks + base, 68 => ticks + base - (base == 448), 68
//! expect miscompile
//! line 13 14 17 18
__kernel void moving_mean(__global const float *ticks, __global float *mean) {
  __local float window[68];
  const int base = get_group_id(0) * 64;
  event_t ev = async_work_group_copy(window, ticks + base, 68, 0);
  wait_group_events(1, &ev);
  __local const float *p = window + get_local_id(0);
  float sum = 0.0f;
  for (int k = 0; k < 5; k++) sum += *p++;
  mean[get_global_id(0)] = sum * 0.2f;
}
