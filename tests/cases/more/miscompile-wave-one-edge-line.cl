//! about The driver weakens the Laplacian by half a percent along one line of a 3D wave step.
//! kernel wave_step
//! global 16 16 8
//! offset 1 1 1
//! arg buffer float 3240 random -1 1
//! arg buffer float 3240 random -1 1
//! arg buffer float 3240 random 0.1 0.3
//! miscompile courant[c] * lap => courant[c] * (y == 16 && z == 8 ? 0.995f * lap : lap)
//! expect miscompile
//! line 19
#define AT(x, y, z) (((z) * 18 + (y)) * 18 + (x))
__kernel void wave_step(__global const float* now, __global float* before, __global const float* courant) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), c = AT(x, y, z);
  __global const float* u = now + c;
  float lap = -6.0f * *u;
  lap += u[1] + u[-1];
  lap += u[AT(0, 1, 0)] + u[-AT(0, 1, 0)];
  lap += u[AT(0, 0, 1)] + u[-AT(0, 0, 1)];
  before[c] = 2.0f * *u - before[c] + courant[c] * lap;
}
