//! about Price times quantity overflows before it is widened.
//! kernel notional_overflow
//! global 256
//! local 64
//! arg buffer int 256 random 1000 90000
//! arg buffer int 256 random 1000 60000
//! arg buffer long 256 fill 0
//! expect undefined-behavior
//! line 16
long fee(long notional) {
  return max(notional / 10000, 5L);
}
__kernel void notional_overflow(__global const int* cents, __global const int* quantity, __global long* out) {
  const int g = get_global_id(0);
  int p = cents[g], q = quantity[g];
  long notional = p * q;
  out[g] = notional + fee(notional);
}
