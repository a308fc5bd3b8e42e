//! about Escape counts near the set's border change by many steps when one product is fused.
//! kernel escape_time
//! global 64 48
//! local 16 4
//! arg buffer ushort 3072 fill 0
//! arg float -0.7485 0.0985
//! arg float 0.0002
//! arg int 400
//! expect clean
typedef float2 cplx;
#define CSQR(z) ((cplx)((z).x * (z).x - (z).y * (z).y, 2.0f * (z).x * (z).y))

__kernel void escape_time(__global ushort* counts, cplx corner, float pitch, int limit) {
  const int x = get_global_id(0), y = get_global_id(1);
  const cplx c = corner + pitch * (cplx)(x, y);
  cplx z = 0.0f;
  int n = 0;
  for (; n < limit && dot(z, z) <= 4.0f; ++n) z = CSQR(z) + c;
  counts[y * get_global_size(0) + x] = n;
}
