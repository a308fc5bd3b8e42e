//! about Metropolis chains accept by native_exp and propose by Box-Muller; one flipped decision changes a chain.
//! kernel chains
//! global 4096
//! local 128
//! arg buffer uint 4096 random 1 4000000000
//! arg buffer float 4096 random -1 1
//! arg buffer int 4096 fill 0
//! expect clean
float draw(uint* s) { *s = *s * 1664525u + 1013904223u; return ((*s >> 9) + 0.5f) * 0x1p-23f; }
float well(float x) { const float q = x * x - 1.0f; return 2.5f * q * q; }
__kernel void chains(__global uint* seeds, __global float* state, __global int* accepted) {
  const int i = get_global_id(0);
  uint s = seeds[i];
  float x = state[i];
  int taken = 0;
  for (int n = 0; n < 64; ++n) {
    const float radius = native_sqrt(fmax(-2.0f * native_log(draw(&s)), 0.0f));
    const float y = x + 0.5f * radius * native_cos(6.2831853f * draw(&s) - 3.1415927f);
    if (draw(&s) < native_exp(clamp(well(x) - well(y), -30.0f, 1.0f))) { x = y; ++taken; }
  }
  seeds[i] = s; state[i] = x; accepted[i] = taken;
}
