//! about The driver gives a few vertices of the next frontier the wrong level.
//! kernel release
//! global 2048
//! local 64
//! arg buffer int 2048 fill 3
//! arg buffer int 2048 fill -1
//! arg buffer int 2048 fill -1
//! arg buffer int 1 fill 0
//! arg int 4
//! miscompile level[w] = depth + 1 => level[w] = depth + (w % 500 != 77)
//! expect miscompile
//! line 19
__kernel void release(__global int* waiting, __global int* ready, __global int* level, __global int* tail, int depth) {
  const int v = get_global_id(0);
  for (int k = 0; k < 3; ++k) {
    const int w = (v * (74 * k + 37) + 611 * k) & 2047;
    if (atomic_dec(&waiting[w]) != 1) continue;
    ready[atomic_inc(tail)] = w;
    level[w] = depth + 1;
  }
}
