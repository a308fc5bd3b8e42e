//! about An insertion into a private list of the four best shifts its last entry to a fifth place.
//! kernel four_nearest
//! global 256
//! local 64
//! arg buffer int 4096 random 0 10000
//! arg buffer int 1024 fill 0
//! arg int 16
//! expect out-of-bounds
//! line 19
#define KEEP 4

__kernel void four_nearest(__global const int* distances, __global int* nearest, int count) {
  const int q = get_global_id(0);
  int best[KEEP];
  for (int k = 0; k < KEEP; ++k) best[k] = INT_MAX;
  for (int c = 0; c < count; ++c) {
    const int d = distances[q * count + c];
    int at = KEEP;
    for (; at > 0 && best[at - 1] > d; --at) best[at] = best[at - 1];
    if (at < KEEP) best[at] = d;
  }
  vstore4(vload4(0, best), q, nearest);
}
