//! about Vendor macros choose a chunk size and a way to count bits, and every choice gives the same answer.
//! kernel hamming
//! global 512
//! local 64
//! arg buffer uint 8192 random 0 4294967295
//! arg buffer uint 16 random 0 4294967295
//! arg buffer uint 512 fill 0
//! expect clean
#if defined(cl_nv_pragma_unroll) || defined(__NV_CL_C_VERSION)
#define CHUNK 8
#elif defined(cl_intel_subgroups) || defined(__AMDGCN__)
#define CHUNK 4
#else
#define CHUNK 2
#endif

uint ones(uint v) {
#ifdef cl_amd_media_ops
  v -= (v >> 1) & 0x55555555u;
  v = (v & 0x33333333u) + ((v >> 2) & 0x33333333u);
  return (((v + (v >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
#else
  return popcount(v);
#endif
}

__kernel void hamming(__global const uint* codes, __constant uint* query, __global uint* out) {
  const int i = get_global_id(0);
  uint bits = 0;
  for (int base = 0; base < 16; base += CHUNK)
    for (int k = base; k < base + CHUNK; ++k) bits += ones(codes[i * 16 + k] ^ query[k]);
  out[i] = bits;
}
