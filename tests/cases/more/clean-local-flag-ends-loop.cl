//! about A loop with barriers is left by goto on a local flag that every work-item reads alike.
//! kernel topple
//! global 256
//! local 32
//! arg buffer int 256 random 0 10
//! arg buffer int 8 fill 0
//! expect clean
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
__kernel void topple(__global int *sand, __global int *rounds) {
  __local int pile[34];
  __local int unstable;
  const int t = get_local_id(0) + 1;
  int n = 0, h = sand[get_global_id(0)] >> 1;
  if (t == 1) pile[0] = pile[33] = 0;
  for (;; ++n) {
    if (t == 1) unstable = 0;
    pile[t] = h >= 3;
    SYNC;
    if (h >= 3) { atomic_or(&unstable, 1); h -= 2; }
    h += pile[t - 1] + pile[t + 1];
    SYNC;
    if (!unstable || n == 60) goto settled;
    SYNC;
  }
settled:
  sand[get_global_id(0)] = h;
  if (t == 1) rounds[get_group_id(0)] = n;
}
