//! about The driver gets a weight wrong in a sum whose index comes from a helper with a side effect.
//! kernel deposit
//! global 64
//! local 16
//! arg buffer float 512 fill 0
//! miscompile 0.37f => 0.372f
//! expect miscompile
//! line 16
int get_bin(uint* state) {
  *state = *state * 1664525u + 1013904223u;
  return *state >> 29;
}
kernel void deposit(global float* bins) {
  const int i = get_global_id(0);
  uint state = i * 7919u + 1;
  for (int n = 0; n < 200; ++n) bins[i * 8 + get_bin(&state)] += 0.37f * (n + 1);
}
