//! about More nonces meet the target than the result buffer holds, so which ones are kept depends on the order.
//! kernel search
//! global 8192
//! offset 1000000
//! arg buffer uint 4 random 0 4294967295
//! arg buffer uint 33 fill 0
//! arg uint 60000000
//! expect clean
#define QR(a, b, c, d) a += b; d = rotate(d ^ a, 16u); c += d; b = rotate(b ^ c, 12u); \
                       a += b; d = rotate(d ^ a, 8u);  c += d; b = rotate(b ^ c, 7u)
#define FOUND 32
__kernel void search(__constant uint* header, volatile __global uint* output, uint target) {
  const uint nonce = get_global_id(0);
  uint4 s = vload4(0, header);
  s.w ^= nonce;
  for (int r = 0; r < 6; ++r) { QR(s.x, s.y, s.z, s.w); }
  if (s.x < target) {
    const uint slot = atomic_inc(output + FOUND);
    if (slot < FOUND) output[slot] = nonce;
  }
}
