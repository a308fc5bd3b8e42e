//! about Each work-item takes several nodes from one pool. A CPU gives it neighbours, and a GPU does not.
//! kernel grow_lists
//! global 256
//! local 64
//! arg buffer int 2048 fill -1
//! arg buffer int 2048 fill -1
//! arg buffer int 1 fill 256
//! expect clean
__kernel void grow_lists(__global int* next, __global int* depth, __global int* used) {
  int node = get_global_id(0);
  depth[node] = 0;
  for (int i = 1; i < 8; ++i) {
    const int fresh = atomic_inc(used);
    depth[fresh] = i;
    next[node] = fresh;
    node = fresh;
  }
}
