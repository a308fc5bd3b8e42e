//! about A counting sort's order within buckets is free, but the driver also puts two whole buckets in each other's place.
//! kernel bucket_scatter
//! global 1024
//! local 64
//! arg buffer uint 1024 random 0 100000
//! arg buffer uint 8 fill 0
//! arg buffer uint 1024 fill 0
//! miscompile digit * BUCKET => (digit >= 6 ? digit ^ 1 : digit) * BUCKET
//! expect miscompile
//! line 16 17
#define BUCKET 128

__kernel void bucket_scatter(__global const uint* payload, __global uint* filled,
                             __global uint* sorted) {
  const uint i = get_global_id(0), digit = (i * 5 + (i >> 3)) & 7;
  const uint start = digit * BUCKET;
  sorted[start + atomic_inc(&filled[digit])] = digit << 24 | payload[i];
}
