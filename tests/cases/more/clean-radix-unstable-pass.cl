//! about An unstable radix pass ranks four keys per work-item with local atomics and reserves bucket space globally.
//! kernel split
//! global 2048
//! local 128
//! arg buffer uint 8192 random 0 4000000000
//! arg buffer uint 16384 fill 0
//! arg buffer ushort 16384 fill 0
//! arg buffer uint 16 fill 0
//! expect clean
__kernel void split(__global const uint* keys, __global uint* out_keys, __global ushort* out_index, __global uint* ends) {
  __local uint count[16], base[16];
  const uint l = get_local_id(0), first = get_group_id(0) * 512 + l;
  uint key[4], rank[4];
  if (l < 16) count[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < 4; ++k) { key[k] = keys[first + k * 128]; rank[k] = atomic_inc(&count[key[k] >> 8 & 15]); }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < 16) base[l] = atomic_add(&ends[l], count[l]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < 4; ++k) {
    const uint digit = key[k] >> 8 & 15, at = base[digit] + rank[k];
    if (at < 1024) { out_keys[digit * 1024 + at] = key[k]; out_index[digit * 1024 + at] = first + k * 128; }
  }
}
