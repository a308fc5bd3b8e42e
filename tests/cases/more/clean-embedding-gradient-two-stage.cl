//! about Embedding gradients are summed with compare-and-swap, first in local memory and then globally.
//! kernel embedding_backward
//! global 1024
//! local 64
//! arg buffer int 1024 random 0 12
//! arg buffer float 4096 random -1 1
//! arg buffer float 48 fill 0
//! arg local 192
//! expect clean
#define DEFINE_ADD(space) \
  static void add_##space(volatile __##space float* p, float v) { \
    union { uint u; float f; } seen, want; \
    uint got = 0; \
    do { \
      seen.u = got; \
      want.f = seen.f + v; \
      got = atomic_cmpxchg((volatile __##space uint*)p, seen.u, want.u); \
    } while (got != seen.u); \
  }
DEFINE_ADD(local)
DEFINE_ADD(global)
__kernel void embedding_backward(__global const int* token, __global const float* dy,
                                 __global float* dw, __local float* part) {
  const int i = get_global_id(0), t = get_local_id(0);
  if (t < 48) part[t] = 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int d = 0; d < 4; ++d) add_local(&part[token[i] * 4 + d], dy[i * 4 + d]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < 48) add_global(dw + t, part[t]);
}
