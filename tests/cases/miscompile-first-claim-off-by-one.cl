//! about The first work-item to claim a slot records a bid, which the driver gets wrong for one slot; any claimant could have won.
//! kernel claim
//! global 2048
//! local 64
//! arg buffer int 64 fill 0
//! arg buffer int 64 fill 0
//! miscompile = 2 * i; => = 2 * i + (slot == 21);
//! expect miscompile
//! line 12
__kernel void claim(__global int* taken, __global int* bid) {
  const int i = get_global_id(0), slot = i * 7 % 64;
  if (atomic_inc(&taken[slot]) == 0) bid[slot] = 2 * i;
}
