//! about Weights on a coarse grid are rounded to packed nibbles beside a scale stored with vstore_half.
//! kernel quantise_q4
//! global 512
//! arg buffer char 16384 random -28 29
//! arg buffer ushort 4608 fill 0
//! arg float 0.013
//! expect clean
typedef struct { ushort d; uchar qs[16]; } block_q4;
__kernel void quantise_q4(__global const char* src, __global block_q4* dst, float unit) {
  const size_t b = get_global_id(0);
  float x[32], amax = 0.0f;
  for (int j = 0; j < 32; ++j) amax = fmax(amax, fabs(x[j] = src[b * 32 + j] * unit));
  const float d = amax / 7.0f, id = d != 0.0f ? native_recip(d) : 0.0f;
  vstore_half(d, 0, (__global half*)&dst[b].d);
  for (int j = 0; j < 16; ++j) {
    const uchar2 q = min(convert_uchar2_sat((float2)(x[j], x[j + 16]) * id + 8.5f), (uchar2)(15));
    dst[b].qs[j] = q.s0 | q.s1 << 4;
  }
}
