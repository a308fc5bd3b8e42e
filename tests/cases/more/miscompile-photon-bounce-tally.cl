//! about The driver counts one extra bounce for one photon in each group of a noisy scattering simulation.
//! kernel slab_transport
//! global 1024
//! local 128
//! arg buffer float 1024 fill 0
//! arg buffer int 1024 fill 0
//! arg buffer uint 1 fill 0
//! arg float 3
//! miscompile int bounces = 0 => int bounces = get_local_id(0) == 127
//! expect miscompile
//! line 17
#define RAND() (((state = state * 747796405u + 2891336453u) >> 9) * 0x1p-23f + 0x1p-24f)
__kernel void slab_transport(__global float* weight, __global int* scattered, volatile __global uint* through, float thickness) {
  const uint id = get_global_id(0);
  uint state = id * 0x9e3779b9u;
  float z = 0.0f, mu = 1.0f, w = 1.0f;
  int bounces = 0;
  for (int guard = 0; guard < 100; ++guard) {
    const float hop = -log(RAND());
    z += mu * hop;
    w *= exp(-0.05f * hop);
    if (z < 0.0f || z > thickness) break;
    mu = 2.0f * RAND() - 1.0f;
    ++bounces;
  }
  if (z > thickness) atomic_inc(through);
  weight[id] = w;
  scattered[id] = bounces;
}
