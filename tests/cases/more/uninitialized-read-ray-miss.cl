//! about A helper leaves its result unset on a miss, and the caller does not check.
//! kernel ray_miss
//! global 256
//! local 64
//! arg buffer float 256 random -1 3
//! arg buffer float 256 fill 0
//! expect uninitialized-read
//! line 16 17 18
bool hit(float disc, float* t) {
  if (disc < 0) return false;
  *t = 4 - sqrt(disc);
  return true;
}
__kernel void ray_miss(__global const float* disc, __global float* depth) {
  const int g = get_global_id(0);
  float t;
  hit(disc[g], &t);
  depth[g] = 0.1f * t;
}
