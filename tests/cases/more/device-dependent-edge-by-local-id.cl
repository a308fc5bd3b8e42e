//! about With no local size given, the image border is detected with local ids instead of global ones.
//! kernel laplace
//! global 60 44
//! arg buffer int 2640 random 0 256
//! arg buffer int 2640 fill 0
//! expect device-dependent
//! line 9 13 14
bool on_border(uint dim) {
  return get_local_id(dim) == 0 || get_local_id(dim) == get_local_size(dim) - 1;
}
__kernel void laplace(__global const int *in, __global int *out) {
  const int w = get_global_size(0), at = get_global_id(1) * w + get_global_id(0);
  if (on_border(0) || on_border(1)) { out[at] = in[at]; return; }
  out[at] = in[at - 1] + in[at + 1] + in[at - w] + in[at + w] - 4 * in[at];
}
