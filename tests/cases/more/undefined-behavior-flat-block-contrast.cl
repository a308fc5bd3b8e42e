//! about A contrast stretch divides by a block's integer range, which is zero where the block is flat.
//! kernel stretch_blocks
//! global 1024
//! local 64
//! arg buffer uchar 4096 random 100 104
//! arg buffer int 4096 fill 0
//! expect undefined-behavior
//! line 14
__kernel void stretch_blocks(__global const uchar4* in, __global int* out) {
  const size_t i = get_global_id(0);
  const int4 v = convert_int4(in[i]);
  const int2 l = min(v.lo, v.hi), h = max(v.lo, v.hi);
  const int low = min(l.x, l.y), range = max(h.x, h.y) - low;
  vstore4((v - low) * 255 / range, i, out);
}
