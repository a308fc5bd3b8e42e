//! about Charges of both signs are deposited on a grid with the atomic_xchg float-add idiom.
//! kernel deposit
//! global 2048
//! local 128
//! arg buffer float 2048 random 0 31
//! arg buffer float 2048 random -100 100
//! arg buffer float 33 fill 0
//! expect clean
inline void add_float(volatile __global float* cell, float v) {
  while ((v = atomic_xchg(cell, atomic_xchg(cell, 0.0f) + v)) != 0.0f) {}
}
__kernel void deposit(__global const float* x, __global const float* q, volatile __global float* rho) {
  const size_t p = get_global_id(0);
  float whole;
  const float t = fract(x[p], &whole);
  add_float(rho + (int)whole, q[p] * (1.0f - t));
  add_float(rho + (int)whole + 1, q[p] * t);
}
