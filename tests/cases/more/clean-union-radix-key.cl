//! about A union gives the bytes of a float key to a wrapping hash.
//! kernel union_radix_key
//! global 256
//! local 64
//! arg buffer float 256 random -9 9
//! arg buffer uint 256 fill 0
//! expect clean
typedef union { float f; uint u; uchar b[4]; ulong wide; } Key;
__kernel void union_radix_key(__global const float* in, __global uint* out) {
  const int g = get_global_id(0);
  Key k;
  k.f = in[g];
  Key c = k;
  c.u ^= (c.u >> 31) ? 0xffffffffu : 0x80000000u;
  uint h = 2166136261u;
  for (int i = 0; i < 4; ++i) h = (h ^ c.b[i]) * 16777619u;
  out[g] = h;
}
