//! about A prefix sum reads its neighbour and updates its own slot with no barrier between the two.
//! kernel running_totals
//! global 1024
//! local 128
//! arg buffer uint 1024 random 0 100
//! arg buffer uint 1024 fill 0
//! arg local 512
//! expect data-race
//! line 15
uint scan(__local uint* sums, uint value) {
  const uint t = get_local_id(0);
  sums[t] = value;
  for (uint back = 1; back < get_local_size(0); back <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t >= back) sums[t] += sums[t - back];
  }
  return sums[t];
}

__kernel void running_totals(__global const uint* in, __global uint* out, __local uint* scratch) {
  out[get_global_id(0)] = scan(scratch, in[get_global_id(0)]);
}
