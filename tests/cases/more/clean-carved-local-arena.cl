//! about One local argument is carved into words, shorts and bytes that neighbouring work-items write side by side.
//! kernel sketch
//! global 480
//! local 60
//! arg buffer uint 480 random 0 4000000000
//! arg buffer uint 480 fill 0
//! arg local 420
//! expect clean
typedef struct { __local uint *key; __local ushort *low; __local uchar *ones; } Arena;
Arena carve(__local uint *base, uint n) {
  Arena a;
  a.key = base;
  a.low = (__local ushort *)(base + n);
  a.ones = (__local uchar *)(a.low + n);
  return a;
}
__kernel void sketch(__global const uint *in, __global uint *out, __local uint *pool) {
  const uint n = get_local_size(0), t = get_local_id(0), v = in[get_global_id(0)];
  Arena a = carve(pool, n);
  a.key[t] = v; a.low[t] = (ushort)v; a.ones[t] = (uchar)popcount(v);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = a.key[(t + 1) % n] ^ (a.low[n - 1 - t] * a.ones[(t + 7) % n]);
}
