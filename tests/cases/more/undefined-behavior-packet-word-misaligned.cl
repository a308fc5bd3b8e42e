//! about Checksums read 32-bit words through a cast pointer from packets that are 22 bytes apart.
//! kernel header_checksum
//! global 512
//! arg buffer uchar 11264 random 0 256
//! arg buffer ushort 512 fill 0
//! arg int 22
//! expect undefined-behavior
//! line 9 13
#define WORD_AT(p) (*(__global const uint*)(p))
__kernel void header_checksum(__global const uchar* packets, __global ushort* check, int pitch) {
  __global const uchar* p = packets + get_global_id(0) * pitch;
  ulong sum = 0;
  for (int k = 0; k < 20; k += 4) sum += WORD_AT(p + k);
  while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
  check[get_global_id(0)] = (ushort)~sum;
}
