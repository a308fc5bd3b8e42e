//! about Relaxation by atomic_min on distance and parent in one word; each improvement joins a near or a far pile.
//! kernel relax
//! global 2048
//! local 64
//! arg buffer int 8192 random 0 3000
//! arg buffer uint 8192 random 1 200
//! arg buffer uint 2048 random 0 300
//! arg buffer uint 3000 fill 4294967295
//! arg buffer int 8192 fill -1
//! arg buffer int 8192 fill -1
//! arg buffer int 2 fill 0
//! expect clean
__kernel void relax(__global const int* to, __global const uint* weight, __global const uint* reached,
                    __global uint* best, __global int* near_pile, __global int* far_pile, __global int* sizes) {
  const uint u = get_global_id(0);
  for (uint e = u * 4; e < u * 4 + 4; ++e) {
    const uint d = reached[u] + weight[e];
    const uint old = atomic_min(&best[to[e]], d << 16 | u);
    if (d >= old >> 16) continue;
    if (d < 200) near_pile[atomic_inc(&sizes[0])] = to[e];
    else far_pile[atomic_inc(&sizes[1])] = to[e];
  }
}
