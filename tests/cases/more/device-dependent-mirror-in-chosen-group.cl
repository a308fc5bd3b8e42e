//! about Frames of 50 samples are reversed on the belief that the driver makes one group for each.
//! kernel reverse_frames
//! global 1200
//! arg buffer int 1200 iota
//! arg buffer int 1200 fill 0
//! expect device-dependent
//! line 8 10 11 12
#define FRAME_START (get_group_id(0) * get_local_size(0))
__kernel void reverse_frames(__global const int *in, __global int *out) {
  const size_t last = get_local_size(0) - 1;
  const size_t from = FRAME_START + last - get_local_id(0);
  out[get_global_id(0)] = in[from];
}
