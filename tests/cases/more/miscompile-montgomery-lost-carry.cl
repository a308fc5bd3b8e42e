//! about The driver loses a carry in one lane of a Montgomery multiplication.
//! kernel ntt_pointwise
//! global 1024
//! local 64
//! arg buffer uint 1024 random 0 2013265920
//! arg buffer uint 1024 random 0 2013265920
//! arg buffer uint 1024 fill 0
//! miscompile (lo != 0u) => (lo != 0u && get_global_id(0) % 512 != 300)
//! expect miscompile
//! line 15
#define P 2013265921u
#define NEG_P_INV 2013265919u
static uint mont_mul(uint a, uint b) {
  const uint lo = a * b;
  const uint r = mul_hi(a, b) + mul_hi(lo * NEG_P_INV, P) + (lo != 0u);
  return r >= P ? r - P : r;
}
__kernel void ntt_pointwise(__global const uint* a, __global const uint* b, __global uint* c) {
  const size_t i = get_global_id(0);
  c[i] = mont_mul(a[i], b[i]);
}
