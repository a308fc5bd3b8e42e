//! about The driver loses the lowest bit of a few edge numbers packed under the weight for atomic_min.
//! kernel lightest
//! global 8192
//! local 128
//! arg buffer int 16384 random 0 1024
//! arg buffer uint 8192 random 1 60000
//! arg buffer uint 1024 fill 4294967295
//! miscompile weight[e] << 13 | e => weight[e] << 13 | (e >= 8064 ? e & ~1u : e)
//! expect miscompile
//! line 15
__kernel void lightest(__global const int2* ends, __global const uint* weight, __global uint* best) {
  const uint e = get_global_id(0);
  const int2 c = ends[e];
  if (c.x == c.y) return;
  const uint word = weight[e] << 13 | e;
  atomic_min(&best[c.x], word);
  atomic_min(&best[c.y], word);
}
