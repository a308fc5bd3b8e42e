//! about A tile is copied out asynchronously with no barrier after the work-items that fill it.
//! kernel swap_channels
//! global 1024
//! local 128
//! arg buffer uchar 4096 random 0 256
//! arg buffer uchar 4096 fill 0
//! expect data-race uninitialized-read
//! line 11 12 13
__kernel void swap_channels(__global const uchar4* bgra, __global uchar4* rgba) {
  __local uchar4 line[128];
  line[127 - get_local_id(0)] = bgra[get_global_id(0)].zyxw;
  event_t sent = async_work_group_copy(rgba + get_group_id(0) * 128, line, 128, 0);
  wait_group_events(1, &sent);
}
