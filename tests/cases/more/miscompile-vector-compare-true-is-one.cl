//! about The driver gives 1 instead of -1 for a true lane in one vector comparison.
//! kernel match_cost
//! global 512
//! local 64
//! arg buffer int 2048 random 0 256
//! arg buffer int 2048 random 0 256
//! arg buffer int 2048 fill 0
//! miscompile (a == b) => (-(a == b))
//! expect miscompile
//! line 12 13 14 18 19
int4 census(int4 a, int4 b) {
  int4 score = (a > b) & 4;
  score -= (a == b);
  return score;
}
__kernel void match_cost(__global const int *left, __global const int *right, __global int *cost) {
  const size_t i = get_global_id(0);
  int4 c = census(vload4(i, left), vload4(i, right));
  vstore4(c + 8, i, cost);
}
