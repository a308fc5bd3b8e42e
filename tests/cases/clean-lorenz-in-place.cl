//! about Chaotic trajectories are advanced in place, so rounding differences grow by orders of magnitude.
//! kernel advance
//! global 256
//! local 64
//! arg buffer float 768 random 1 15
//! arg float 0.01
//! arg int 900
//! expect clean
float3 lorenz(float3 s) {
  return (float3)(10.0f * (s.y - s.x), s.x * (28.0f - s.z) - s.y, s.x * s.y - 8.0f / 3.0f * s.z);
}

__kernel void advance(__global float* states, float dt, int steps) {
  float3 s = vload3(get_global_id(0), states);
  while (steps-- > 0) s += dt * lorenz(s + 0.5f * dt * lorenz(s));
  vstore3(s, get_global_id(0), states);
}
