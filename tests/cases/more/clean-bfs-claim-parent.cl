//! about Frontier vertices race with compare-and-swap to become a neighbour's parent and queue it.
//! kernel bfs_expand
//! global 512
//! local 64
//! arg buffer int 3072 random 512 2048
//! arg buffer int 2048 fill -1
//! arg buffer int 2048 fill 0
//! arg buffer int 2048 fill 0
//! arg buffer int 1 fill 0
//! arg int 3
//! expect clean
#define DEGREE 6
#define UNSEEN (-1)
__kernel void bfs_expand(__global const int* edges, volatile __global int* parent, __global int* level,
                         __global int* next, volatile __global int* tail, int depth) {
  const int u = get_global_id(0);
  for (__global const int* e = edges + u * DEGREE; e != edges + (u + 1) * DEGREE; ++e) {
    if (atomic_cmpxchg(parent + *e, UNSEEN, u) != UNSEEN) continue;
    level[*e] = depth + 1;
    next[atomic_inc(tail)] = *e;
  }
}
