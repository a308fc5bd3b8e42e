//! about Only the lower triangle of a 2D local array is written, and only that triangle is read.
//! kernel detours
//! global 32 32
//! local 8 8
//! arg buffer int 128 random -50 50
//! arg buffer int 1024 fill 0
//! expect clean
int lookup(__local int (*d)[8], int a, int b) {
  if (a == b) return 0;
  return *(a > b ? &d[a][b] : &d[b][a]);
}
__kernel void detours(__global const int2 *city, __global int *out) {
  __local int dist[8][8];
  const int x = get_local_id(0), y = get_local_id(1);
  __global const int2 *c = city + 8 * (get_group_id(0) + get_group_id(1));
  if (x < y) { uint2 d = abs_diff(c[x], c[y]); dist[y][x] = d.x + d.y; }
  barrier(CLK_LOCAL_MEM_FENCE);
  int worst = 0;
  for (int k = 0; k < 8; k++) worst = max(worst, lookup(dist, x, k) + lookup(dist, k, y));
  out[get_global_id(1) * 32 + get_global_id(0)] = worst - lookup(dist, x, y);
}
