//! about A CRC indexes its local table with a signed char, so high bytes read before the table.
//! kernel crc32_blocks
//! global 512
//! local 256
//! arg buffer char 8192 random -128 128
//! arg buffer uint 512 fill 0
//! expect out-of-bounds
//! line 17 18
__kernel void crc32_blocks(__global const char* data, __global uint* digest) {
  __local uint table[256];
  uint c = get_local_id(0);
  for (int k = 0; k < 8; ++k) c = c & 1 ? 0xedb88320u ^ c >> 1 : c >> 1;
  table[get_local_id(0)] = c;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint crc = ~0u;
  for (int k = 0; k < 16; ++k) {
    const char index = as_char((uchar)crc) ^ data[get_global_id(0) * 16 + k];
    crc = table[index] ^ crc >> 8;
  }
  digest[get_global_id(0)] = ~crc;
}
