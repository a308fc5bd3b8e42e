//! about The host passes no local size, and a checker pattern takes its 8 x 8 squares from the group ids.
//! kernel checker_overlay
//! global 120 72
//! arg buffer uchar 8640 random 0 256
//! arg buffer uchar 8640 fill 0
//! expect device-dependent
//! line 9 14
int dark_square(void) {
  return (get_group_id(0) + get_group_id(1)) & 1;
}

__kernel void checker_overlay(__global const uchar* in, __global uchar* out) {
  const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = hadd(in[i], (uchar)(dark_square() ? 64 : 192));
}
