//! about Padded indices are used in a tile that is one entry short.
//! kernel bank_padding
//! global 256
//! local 64
//! arg buffer int 256 random 0 99
//! arg buffer int 256 fill 0
//! expect out-of-bounds
//! line 14 17
#define PAD(i) ((i) + ((i) >> 4))
__kernel void bank_padding(__global const int* in, __global int* out) {
  __local int t[66];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  t[PAD(l)] = in[g];
  barrier(CLK_LOCAL_MEM_FENCE);
  int p = (l % 8) * 8 + l / 8;
  out[g] = t[PAD(p)];
}
