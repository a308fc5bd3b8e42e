//! about Unaligned vload4, and shuffle masks whose high bits are ignored.
//! kernel shuffle_wide_mask
//! global 256
//! local 64
//! arg buffer float 1025 random 0 1
//! arg buffer uint 1024 random 0 999
//! arg buffer float 1024 fill 0
//! expect clean
__kernel void shuffle_wide_mask(__global const float* signal, __global const uint4* mask, __global float4* out) {
  const int g = get_global_id(0);
  float4 a = vload4(g, signal + 1);
  float8 bank;
  bank.even = a;
  bank.odd = -a;
  float4 r = shuffle(bank, mask[g]);
  out[g] = shuffle2(r, a, mask[g] + 5u);
}
