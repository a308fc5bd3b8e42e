//! about A lock-free union-find links components, and the shape of its forest depends on the order.
//! kernel hook_edges
//! global 1024
//! local 64
//! arg buffer int 2048 random 0 1200
//! arg buffer int 1200 iota
//! arg buffer int 1 fill 1200
//! expect clean
static int find_root(volatile __global int* up, int v) {
  int p;
  while ((p = atomic_or(&up[v], 0)) != v) v = p;
  return v;
}
__kernel void hook_edges(__global const int2* edge, volatile __global int* up, volatile __global int* components) {
  int2 e = edge[get_global_id(0)];
retry:
  e = (int2)(find_root(up, e.x), find_root(up, e.y));
  if (e.x == e.y) return;
  if (e.x < e.y) e = e.yx;
  if (atomic_cmpxchg(&up[e.x], e.x, e.y) != e.x) goto retry;
  atomic_dec(components);
}
