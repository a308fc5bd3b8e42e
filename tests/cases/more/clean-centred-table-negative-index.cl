//! about Pointers into the middle of constant and local arrays are indexed with negative numbers that stay inside them.
//! kernel lowpass
//! global 960
//! local 64
//! offset 4
//! arg buffer short 968 random -2000 2000
//! arg buffer int 960 fill 0
//! expect clean
#define R 4
__constant int taps[2 * R + 1] = { -1, 3, -9, 40, 62, 40, -9, 3, -1 };
int fir(__local const short *centre, __constant int *h) {
  int acc = 0;
  for (int k = -R; k <= R; ++k) acc += h[k] * centre[-k];
  return acc;
}
__kernel void lowpass(__global const short *x, __global int *y) {
  __local short line[64 + 2 * R];
  __local short *mid = line + R + get_local_id(0);
  __global const short *g = x + get_global_id(0);
  *mid = *g;
  if (get_local_id(0) < R) mid[-R] = g[-R];
  else if (get_local_id(0) >= 64 - R) mid[R] = g[R];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0) - get_global_offset(0)] = fir(mid, &taps[R]) / 128;
}
