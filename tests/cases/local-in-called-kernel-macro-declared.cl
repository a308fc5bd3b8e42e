//! about A wrapper kernel fixes one argument of another, whose __local counter is declared through portability macros.
//! kernel count_positive
//! global 1024
//! local 64
//! arg buffer short 1024 random -300 300
//! arg buffer int 16 fill 0
//! expect local-in-called-kernel
//! line 13 22
#define KERNEL kernel void
#define SHARED local

KERNEL count_over(global const short* samples, global int* counts, short level) {
  SHARED int hits;
  if (get_local_id(0) == 0) hits = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (samples[get_global_id(0)] > level) atomic_inc(&hits);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) counts[get_group_id(0)] = hits;
}

KERNEL count_positive(global const short* samples, global int* counts) {
  count_over(samples, counts, 0);
}
