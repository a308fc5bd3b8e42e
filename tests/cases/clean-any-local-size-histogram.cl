//! about The driver picks the local size, and the kernel uses local ids and local memory in a way that suits any.
//! kernel grey_histogram
//! global 1500
//! arg buffer uchar 10007 random 0 256
//! arg buffer uint 64 fill 0
//! arg uint 10007
//! expect clean
#define FOR_GROUP(k, n) for (uint k = get_local_id(0); k < (n); k += get_local_size(0))

__kernel void grey_histogram(__global const uchar* pixels, __global uint* bins, uint count) {
  __local uint mine[64];
  FOR_GROUP(b, 64) mine[b] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint first = get_group_id(0) * get_local_size(0) + get_local_id(0);
  for (uint i = first; i < count; i += get_global_size(0)) atomic_inc(&mine[pixels[i] >> 2]);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_GROUP(b, 64) atomic_add(&bins[b], mine[b]);
}
