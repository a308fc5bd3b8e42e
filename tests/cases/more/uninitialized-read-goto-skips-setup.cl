//! about A goto jumps past the statement that sets the checksum.
//! kernel frame_status
//! global 512
//! local 64
//! arg buffer uchar 4096 random 0 256
//! arg buffer uint 512 fill 0
//! expect uninitialized-read
//! line 11 12 16
__kernel void frame_status(__global const uchar *frames, __global uint *status) {
  __global const uchar *p = frames + 8 * get_global_id(0);
  uint sum, code = 0;
  if (*p++ < 24) { code = 1; goto report; }
  sum = 0xff;
  for (int i = 1; i < 8; i++) sum += *p++;
report:
  status[get_global_id(0)] = code << 16 | (sum & 0xffff);
}
