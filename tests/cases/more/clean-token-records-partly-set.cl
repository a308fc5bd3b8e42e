//! about Private structs whose digit arrays are filled only in part are copied whole, and only the filled part is read.
//! kernel format_larger
//! global 512
//! local 64
//! arg buffer uint 512 random 0 900000
//! arg buffer uchar 6144 fill 32
//! expect clean
typedef struct { int len; uchar digit[10]; } Number;

Number to_digits(uint v) {
  Number n;
  uchar *p = n.digit;
  do { *p++ = '0' + v % 10; v /= 10; } while (v);
  n.len = (int)(p - n.digit);
  return n;
}

__kernel void format_larger(__global const uint *values, __global uchar *text) {
  size_t i = get_global_id(0);
  Number a = to_digits(values[i]), b = to_digits(values[i ^ 1] / 7);
  Number wide = a.len >= b.len ? a : b;
  __global uchar *dst = text + i * 12;
  for (int k = wide.len; k-- > 0;) *dst++ = wide.digit[k];
  *dst = '\n';
}
