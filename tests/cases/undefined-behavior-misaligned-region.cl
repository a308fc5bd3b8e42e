//! about A byte image's region starts at an odd offset, and the kernel reads it through a uint pointer.
//! kernel invert_region
//! global 16 32
//! local 16 4
//! arg buffer uchar 2560 random 0 256
//! arg int 80
//! arg int 3
//! arg buffer uchar 2048 fill 0
//! arg int 64
//! expect undefined-behavior
//! line 15 17
__kernel void invert_region(__global const uchar* srcptr, int src_step, int src_offset,
                            __global uchar* dstptr, int dst_step) {
  const int x = get_global_id(0), y = get_global_id(1);
  __global const uint* src = (__global const uint*)(srcptr + mad24(y, src_step, src_offset));
  __global uint* dst = (__global uint*)(dstptr + y * dst_step);
  dst[x] = ~src[x];
}
