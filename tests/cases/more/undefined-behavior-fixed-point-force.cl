//! about Close pairs give a force too large for its fixed-point int.
//! kernel fixed_point_force
//! global 256
//! local 64
//! arg buffer float 256 random 0.2 1.5
//! arg buffer int 256 fill 0
//! expect undefined-behavior
//! line 15
__kernel void fixed_point_force(__global const float* dist, __global int* out) {
  const int g = get_global_id(0);
  float inv = 1.0f / dist[g];
  float i2 = inv * inv;
  float i6 = i2 * i2 * i2;
  float force = 24 * i6 * (2 * i6 - 1) * inv;
  int fixed = (int)(force * 1024.0f);
  out[g] = fixed;
}
