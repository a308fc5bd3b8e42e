//! about Corners gather in a small local queue on a 2D range; those that do not fit go straight to the global list.
//! kernel peaks
//! global 128 64
//! local 16 16
//! arg buffer uchar 8192 random 0 256
//! arg buffer uint 8192 fill 0
//! arg buffer uint 1 fill 0
//! expect clean
__kernel void peaks(__global const uchar* image, __global uint* list, __global uint* total) {
  __local uint queue[32], wanted, base;
  const uint x = get_global_id(0), y = get_global_id(1), l = get_local_id(1) * 16 + get_local_id(0);
  if (l == 0) wanted = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x > 0 && x < 127 && y > 0 && y < 63) {
    const uint at = y * 128 + x;
    const uchar v = image[at];
    if (v > max(max(image[at - 1], image[at + 1]), max(image[at - 128], image[at + 128]))) {
      const uint k = atomic_inc(&wanted), record = (uint)v << 16 | y << 8 | x;
      if (k < 32) queue[k] = record; else list[atomic_inc(total)] = record;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint kept = min(wanted, 32u);
  if (l == 0) base = atomic_add(total, kept);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < kept) list[base + l] = queue[l];
}
