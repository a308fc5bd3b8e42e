//! about Work-items past the data's end leave their slot unset, and the last group's minimum takes it in.
//! kernel cheapest
//! global 1024
//! local 64
//! arg buffer uint 1000 random 500 90000
//! arg buffer uint 16 fill 0
//! arg local 256
//! arg uint 1000
//! expect uninitialized-read
//! line 11 14 17 19
__kernel void cheapest(__global const uint* cost, __global uint* lowest, __local uint* work,
                       uint count) {
  const uint i = get_global_id(0), t = get_local_id(0);
  if (i < count) work[t] = cost[i];
  for (uint span = get_local_size(0) / 2; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < span) work[t] = min(work[t], work[t + span]);
  }
  if (t == 0) lowest[get_group_id(0)] = work[0];
}
