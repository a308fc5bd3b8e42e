//! about The driver cuts an adjacency list, built with atomic_xchg, at a few of its edges.
//! kernel build_adjacency
//! global 2048
//! local 64
//! arg buffer int 2048 random 0 48
//! arg buffer int 48 fill -1
//! arg buffer int 2048 fill -2
//! arg buffer int 48 fill 0
//! miscompile next_edge[e] = previous => next_edge[e] = e % 512 == 257 ? -1 : previous
//! expect miscompile
//! line 16
__kernel void build_adjacency(__global const int* source, volatile __global int* first_edge,
                              __global int* next_edge, volatile __global int* degree) {
  const int e = get_global_id(0), v = source[e];
  const int previous = atomic_xchg(first_edge + v, e);
  next_edge[e] = previous;
  atomic_inc(degree + v);
}
