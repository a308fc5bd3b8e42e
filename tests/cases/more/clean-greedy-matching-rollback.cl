//! about Graph coarsening claims both ends of an edge by compare-and-swap, and lets go if the second is taken.
//! kernel match
//! global 4096
//! local 64
//! arg buffer int 8192 random 0 3000
//! arg buffer int 3000 fill -1
//! arg buffer int 4096 fill -1
//! arg buffer int 1 fill 0
//! expect clean
__kernel void match(__global const int2* edges, __global int* owner, __global int* coarse_id, __global int* pairs) {
  const int e = get_global_id(0);
  const int a = min(edges[e].x, edges[e].y), b = max(edges[e].x, edges[e].y);
  if (a == b || atomic_cmpxchg(&owner[a], -1, e) != -1) return;
  if (atomic_cmpxchg(&owner[b], -1, e) == -1) coarse_id[e] = atomic_inc(pairs);
  else atomic_xchg(&owner[a], -1);
}
