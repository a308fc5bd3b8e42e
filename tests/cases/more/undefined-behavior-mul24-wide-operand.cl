//! about A generator feeds mul24 a state wider than 24 bits.
//! kernel dice
//! global 512
//! local 64
//! arg buffer uint 512 random 1 4000000000
//! arg buffer uint 512 fill 0
//! expect undefined-behavior device-dependent
//! line 10 15
uint next(uint *state) {
  *state = mul24(*state, 1664525u) + 1013904223u;
  return *state >> 24;
}
__kernel void dice(__global const uint *seed, __global uint *total) {
  uint s = seed[get_global_id(0)], sum = 0;
  for (int i = 0; i < 4; i++) sum += next(&s) % 6 + 1;
  total[get_global_id(0)] = sum;
}
