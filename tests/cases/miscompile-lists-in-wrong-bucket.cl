//! about The driver pushes every element on another cell's list; heads and links still hold each element once.
//! kernel bin
//! global 1024
//! local 64
//! arg buffer int 64 fill -1
//! arg buffer int 1024 fill -1
//! miscompile cell = i % 64; => cell = (i * 5 + i / 64) % 64;
//! expect miscompile
//! line 10 11
__kernel void bin(__global int* head, __global int* next) {
  const int i = get_global_id(0), cell = i % 64;
  next[i] = atomic_xchg(&head[cell], i);
}
