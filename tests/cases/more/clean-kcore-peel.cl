//! about Peeling lowers degrees atomically; whoever takes a vertex below k queues it and is recorded as the cause.
//! kernel peel
//! global 2048
//! local 128
//! arg buffer int 12288 random 0 2048
//! arg buffer int 2048 random 6 16
//! arg buffer int 2048 fill -1
//! arg buffer int 2048 fill -1
//! arg buffer int 1 fill 0
//! arg int 5
//! expect clean
__kernel void peel(__global const int* neighbours, __global int* degree, __global int* next,
                   __global int* cause, __global int* tail, int k) {
  const int v = get_global_id(0);
  for (int e = 0; e < 6; ++e) {
    const int w = neighbours[v * 6 + e];
    const int before = atomic_dec(&degree[w]);
    if (before == k + 1) { next[atomic_inc(tail)] = w; cause[w] = v; }
    if (before <= k) atomic_inc(&degree[w]);
  }
}
