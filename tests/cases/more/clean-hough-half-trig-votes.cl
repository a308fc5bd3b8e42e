//! about Edge points vote atomically in bins chosen by rounding a distance computed with half_sin and half_cos.
//! kernel hough_vote
//! global 256 45
//! arg buffer short 512 random 0 64
//! arg buffer int 8640 fill 0
//! expect clean
#define RHO_BINS 192
__kernel void hough_vote(__global const short2* points, volatile __global int* accumulator) {
  const float2 p = convert_float2(points[get_global_id(0)]);
  const int a = get_global_id(1);
  const float theta = radians(4.0f * a);
  const int rho = convert_int_rtn(p.x * half_cos(theta) + p.y * half_sin(theta)) + RHO_BINS / 2;
  if ((uint)rho < RHO_BINS) atomic_inc(accumulator + mad24(a, RHO_BINS, rho));
}
