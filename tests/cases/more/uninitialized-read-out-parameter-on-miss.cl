//! about A helper returns early without setting its out-parameter, and the caller ignores the returned flag.
//! kernel time_of_impact
//! global 1024
//! arg buffer float 3072 random -3 3
//! arg buffer float 1024 fill 0
//! expect uninitialized-read
//! line 10 16 17 18
bool solve(float a, float b, float c, float *root) {
  const float disc = b * b - 4.0f * a * c;
  if (disc < 0.0f) return false;
  *root = (sqrt(disc) - b) / (2.0f * a);
  return true;
}
__kernel void time_of_impact(__global const float *coef, __global float *toi) {
  const float3 q = vload3(get_global_id(0), coef);
  float t;
  solve(fabs(q.x) + 1.0f, q.y, q.z, &t);
  toi[get_global_id(0)] = t + 0.5f;
}
