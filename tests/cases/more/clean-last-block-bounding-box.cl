//! about Groups publish their extents atomically, and whichever finishes last writes the box and its own number.
//! kernel extent
//! global 2048
//! local 128
//! arg buffer int 2048 random -90000 90000
//! arg buffer int 32 fill 0
//! arg buffer uint 1 fill 0
//! arg buffer int 3 fill 0
//! expect clean
__kernel void extent(__global const int* x, volatile __global int* partial,
                     volatile __global uint* retired, __global int* box) {
  __local int lo, hi;
  const uint t = get_local_id(0), g = get_group_id(0), groups = get_num_groups(0);
  if (!t) lo = INT_MAX, hi = INT_MIN;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_min(&lo, x[get_global_id(0)]);
  atomic_max(&hi, x[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t) return;
  atomic_xchg(partial + 2 * g, lo);
  atomic_xchg(partial + 2 * g + 1, hi);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(retired) != groups - 1) return;
  int2 all = (int2)(INT_MAX, INT_MIN);
  for (uint k = 0; k < groups; ++k) {
    all.lo = min(all.lo, atomic_add(partial + 2 * k, 0));
    all.hi = max(all.hi, atomic_add(partial + 2 * k + 1, 0));
  }
  vstore3((int3)(all, (int)g), 0, box);
}
