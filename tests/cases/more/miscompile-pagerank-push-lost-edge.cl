//! about The driver skips one edge of one vertex while ranks are pushed with compare-and-swap float adds.
//! kernel push_rank
//! global 1024
//! local 64
//! arg buffer int 8192 random 0 128
//! arg buffer float 1024 random 0.5 1.5
//! arg buffer float 128 fill 0.15
//! miscompile int e = 0; => int e = (u == 700);
//! expect miscompile
//! line 21
static void atomic_addf(volatile __global float* p, float v) {
  int old = 0, assumed;
  do {
    assumed = old;
    old = atomic_cmpxchg((volatile __global int*)p, assumed, as_int(as_float(assumed) + v));
  } while (old != assumed);
}
__kernel void push_rank(__global const int* target, __global const float* rank, __global float* next) {
  const int u = get_global_id(0);
  const float share = 0.85f * rank[u] / 8;
  for (int e = 0; e < 8; ++e) atomic_addf(next + target[8 * u + e], share);
}
