//! about A bitonic sort has a barrier after each stage but not after each pass within a stage.
//! kernel bitonic_blocks
//! global 512
//! local 128
//! arg buffer uint 1024 random 0 1000000
//! expect data-race
//! line 9 10 20
static void order(__local uint* a, __local uint* b, bool up) {
  const uint x = *a, y = *b;
  if ((x > y) == up) { *a = y; *b = x; }
}
__kernel void bitonic_blocks(__global uint2* data) {
  __local uint key[256];
  const uint t = get_local_id(0);
  vstore2(data[get_global_id(0)], t, key);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint size = 2; size <= 256; size <<= 1) {
    for (uint stride = size / 2; stride > 0; stride >>= 1) {
      const uint pos = 2 * t - (t & (stride - 1));
      order(key + pos, key + pos + stride, (pos & size) == 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  data[get_global_id(0)] = vload2(t, key);
}
