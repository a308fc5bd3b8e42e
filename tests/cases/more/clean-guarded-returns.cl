//! about Divisions and conversions are guarded.
//! kernel guarded_returns
//! global 256
//! local 64
//! arg buffer int 256 random -3 3
//! arg buffer int 256 random -999 999
//! arg buffer int 256 fill 0
//! expect clean
__kernel void guarded_returns(__global const int* shares, __global const int* cash, __global int* out) {
  const int g = get_global_id(0);
  int n = shares[g];
  int each = n ? cash[g] / n : 0;
  int2 d = (int2)(n, n + 1);
  int2 r = (int2)(cash[g]) % select(d, (int2)(1), d == 0);
  float big = n * 1e10f;
  int extra = fabs(big) < 1e9f ? (int)big : 7;
  out[g] = each + r.x + r.y + extra;
}
