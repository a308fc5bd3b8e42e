//! about Each record takes a variable number of bytes from an atomic arena and stores where they are.
//! kernel encode_records
//! global 1024
//! local 64
//! arg buffer uint 4096 random 0 40000
//! arg buffer uint 1 fill 0
//! arg buffer uchar 20480 fill 0
//! arg buffer uint 2048 fill 0
//! expect clean
typedef struct { uint start, length; } Span;
static uchar* put_varint(uchar* p, uint v) {
  do {
    *p++ = (uchar)((v & 127u) | (v > 127u ? 128u : 0u));
    v >>= 7;
  } while (v);
  return p;
}
__kernel void encode_records(__global const uint* fields, volatile __global uint* top,
                             __global uchar* arena, __global Span* spans) {
  const size_t r = get_global_id(0);
  uchar staged[20], *end = staged;
  for (int f = 0; f < 4; ++f) end = put_varint(end, fields[4 * r + f]);
  Span s;
  s.length = (uint)(end - staged);
  s.start = atomic_add(top, s.length);
  for (uint k = 0; k < s.length; ++k) arena[s.start + k] = staged[k];
  spans[r] = s;
}
