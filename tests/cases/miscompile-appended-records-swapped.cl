//! about Records are appended through an atomic counter, and the driver gives a few of them their neighbour's score.
//! kernel keep_matches
//! global 2048
//! local 64
//! arg buffer float 2048 random 1 9
//! arg buffer int 4096 fill 0
//! arg buffer int 1 fill 0
//! miscompile sqrt(cost[i]) => sqrt(cost[(i & 255) < 4 ? i ^ 2 : i])
//! expect miscompile
//! line 18 19
typedef struct { int query; float score; } Match;

__kernel void keep_matches(__global const float* cost, __global Match* kept, __global int* count) {
  const int i = get_global_id(0);
  if (i & 1) return;
  Match m;
  m.query = i;
  m.score = sqrt(cost[i]);
  kept[atomic_inc(count)] = m;
}
