//! about A Bloom filter is built with local and global atomics.
//! kernel bloom_bits
//! global 256
//! local 64
//! arg buffer uint 256 random 0 99999
//! arg buffer uint 32 fill 0
//! expect clean
__kernel void bloom_bits(__global const uint* keys, __global uint* bloom) {
  __local uint bits[32];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  if (l < 32) bits[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint h = keys[g];
  for (int i = 0; i < 2; ++i) {
    h = rotate(h * 0x9e3779b1u, 13u);
    atomic_or(&bits[(h >> 5) & 31], 1u << h);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < 32) atomic_or(&bloom[l], bits[l]);
}
