//! about Floats are summed by compare-and-swap through a union, first in local memory and then in global.
//! kernel sum_clusters
//! global 1024
//! local 32
//! arg buffer float 2048 random -100 100
//! arg buffer uchar 1024 random 0 8
//! arg buffer float 16 fill 0
//! expect clean
#define DEFINE_ADD(name, space)                                                   \
  void name(volatile space float* p, float v) {                                   \
    union { uint u; float f; } before, after;                                     \
    uint seen = 0;                                                                \
    do {                                                                          \
      before.u = seen;                                                            \
      after.f = before.f + v;                                                     \
      seen = atomic_cmpxchg((volatile space uint*)p, before.u, after.u);          \
    } while (seen != before.u);                                                   \
  }
DEFINE_ADD(add_local, __local)
DEFINE_ADD(add_global, __global)

__kernel void sum_clusters(__global const float2* points, __global const uchar* cluster,
                           __global float* sums) {
  __local float partial[16];
  const int i = get_global_id(0), t = get_local_id(0);
  if (t < 16) partial[t] = 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  add_local(&partial[2 * cluster[i]], points[i].x);
  add_local(&partial[2 * cluster[i] + 1], points[i].y);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < 16) add_global(&sums[t], partial[t]);
}
