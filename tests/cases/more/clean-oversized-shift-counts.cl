//! about Shift counts of 32 and more are used on purpose, which OpenCL C defines by masking the count.
//! kernel rc5_encrypt
//! global 1024
//! options -DROUNDS=12
//! arg buffer uint 2048 random 0 4294967295
//! arg buffer uint 2048 fill 0
//! arg buffer uint 26 random 0 4294967295
//! expect clean
#define ROTL(x, n) (((x) << (n)) | ((x) >> (32 - (n))))
__kernel void rc5_encrypt(__global const uint2 *plain, __global uint2 *cipher, __constant uint *S) {
  uint2 blk = plain[get_global_id(0)];
  __constant uint *k = S;
  uint A = blk.x + *k++;
  uint B = blk.y + *k++;
  for (int r = 1; r <= ROUNDS; r++) {
    A = ROTL(A ^ B, B) + *k++;
    B = ROTL(B ^ A, A) + *k++;
  }
  cipher[get_global_id(0)] = (uint2)(A, B);
}
