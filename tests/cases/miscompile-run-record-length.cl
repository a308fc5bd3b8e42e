//! about The driver caps run lengths at seven instead of sixteen in appended records that hold their own ticket.
//! kernel runs
//! global 8192
//! local 128
//! arg buffer uchar 8192 random 0 2
//! arg buffer int 32768 fill 0
//! arg buffer int 1 fill 0
//! miscompile n < 16 && => n < 7 &&
//! expect miscompile
//! line 16
typedef struct { int ticket, start, length, value; } Run;
__kernel void runs(__global const uchar* mask, __global Run* out, __global int* count) {
  const int i = get_global_id(0);
  if (i > 0 && mask[i - 1] == mask[i]) return;
  int n = 1;
  while (n < 16 && i + n < 8192 && mask[i + n] == mask[i]) ++n;
  const Run r = {atomic_inc(count), i, n, mask[i]};
  out[r.ticket] = r;
}
