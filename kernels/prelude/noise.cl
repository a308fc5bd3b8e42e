// Arithmetic that errs as far as OpenCL lets a device, in a direction that the seed decides.
// An exact sum or product stays exact, as it does on every device.

#pragma OPENCL FP_CONTRACT OFF

// The same value at the same site errs the same way, as on a real device.
static uint __cs_coin(ulong bits, uint site) {
  return __cs_hash((uint)(bits ^ (bits >> 32)) ^ __cs_hash(site * 4099 + __cs_control->noise_seed)) & 1;
}

// With a scale of 0, most results stay and the rest move by one ULP. Only so can values cancel
// exactly where they do not on the shadow.
static bool __cs_is_gentle(void) { return __cs_control->noise_scale == 0; }

// Inlined at every operation, these make PoCL take minutes over a large kernel.
#define __CS_CALLED __CS_HELPER __attribute__((noinline))

#define __CS_SCALAR(T, BITS, EPSILON, SMALLEST)                                                           \
  __CS_HELPER T __cs_flush(T x) {                                                                         \
    return __cs_control->flush_denormals && fabs(x) < SMALLEST ? (T)0 : x;                                \
  }                                                                                                       \
  __CS_HELPER T __cs_rounded(T x, T lost, uint site) {                                                    \
    const T step = fmax(fabs(x) * (T)0.75f, SMALLEST) * EPSILON * max(__cs_control->noise_scale, 1u);     \
    const bool stays = __cs_is_gentle() && (__cs_coin(BITS(x), ~site) || __cs_coin(BITS(x), site << 16)); \
    if (lost == 0 || !isfinite(x) || stays) return __cs_flush(x);                                         \
    return __cs_flush(__cs_coin(BITS(x), site) ? x + step : x - step);                                    \
  }                                                                                                       \
  __CS_CALLED T __cs_off_by(T x, T error, uint site) {                                                    \
    if (!isfinite(error) || error <= 0) return __cs_flush(x);                                             \
    if (__cs_is_gentle()) return __cs_rounded(x, error, site);                                            \
    const int bias = __cs_control->noise_bias;                                                            \
    return __cs_flush((bias ? bias > 0 : __cs_coin(BITS(x), site)) ? x + error : x - error);              \
  }                                                                                                       \
  __CS_CALLED T __cs_multiply(T a, T b, uint site) {                                                      \
    a = __cs_flush(a), b = __cs_flush(b);                                                                 \
    const T product = a * b;                                                                              \
    return __cs_rounded(product, fma(a, b, -product), site);                                              \
  }                                                                                                       \
  __CS_CALLED T __cs_add(T a, T b, uint site) {                                                           \
    a = __cs_flush(a), b = __cs_flush(b);                                                                 \
    const T sum = a + b, of_b = sum - a;                                                                  \
    return __cs_rounded(sum, (a - (sum - of_b)) + (b - of_b), site);                                      \
  }                                                                                                       \
  __CS_HELPER T __cs_subtract(T a, T b, uint site) { return __cs_add(a, -b, site); }                      \
  __CS_CALLED T __cs_divide(T a, T b, uint site) {                                                        \
    a = __cs_flush(a), b = __cs_flush(b);                                                                 \
    const T quotient = a / b;                                                                             \
    const bool by_power_of_two = (BITS(b) & (BITS(SMALLEST) - 1)) == 0;                                   \
    const T size = by_power_of_two || a == 0 ? 0 : fmax(fabs(quotient), SMALLEST);                        \
    return __cs_off_by(quotient, size * EPSILON * 2, site);                                               \
  }                                                                                                       \
  __CS_CALLED T __cs_either_zero(T x, uint site) { return x == 0 && __cs_coin(0, site) ? -x : x; }

#define __CS_BY_LANES(V, NAME, LOW, HIGH)                                                                 \
  __CS_HELPER V NAME(V a, V b, uint site) {                                                               \
    return (V)(NAME(a.LOW, b.LOW, site), NAME(a.HIGH, b.HIGH, site * 31 + 1));                            \
  }

#define __CS_VECTOR(V, LOW, HIGH)                                                                         \
  __CS_HELPER V __cs_flush(V x) { return (V)(__cs_flush(x.LOW), __cs_flush(x.HIGH)); }                    \
  __CS_HELPER V __cs_either_zero(V x, uint site) {                                                        \
    return (V)(__cs_either_zero(x.LOW, site), __cs_either_zero(x.HIGH, site));                            \
  }                                                                                                       \
  __CS_BY_LANES(V, __cs_off_by, LOW, HIGH)                                                                \
  __CS_BY_LANES(V, __cs_multiply, LOW, HIGH)                                                              \
  __CS_BY_LANES(V, __cs_add, LOW, HIGH)                                                                   \
  __CS_BY_LANES(V, __cs_subtract, LOW, HIGH)                                                              \
  __CS_BY_LANES(V, __cs_divide, LOW, HIGH)

#define __CS_VECTORS(T)                                                                                   \
  __CS_VECTOR(T##2, x, y)                                                                                 \
  __CS_VECTOR(T##3, xy, z)                                                                                \
  __CS_VECTOR(T##4, lo, hi)                                                                               \
  __CS_VECTOR(T##8, lo, hi)                                                                               \
  __CS_VECTOR(T##16, lo, hi)

__CS_SCALAR(float, as_uint, FLT_EPSILON, FLT_MIN)
__CS_VECTORS(float)

#ifdef __CS_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// -cl-single-precision-constant would make floats of DBL_EPSILON and DBL_MIN.
#define __CS_DBL_MIN as_double(0x0010000000000000ul)
__CS_SCALAR(double, as_ulong, as_double(0x3cb0000000000000ul), __CS_DBL_MIN)
__CS_VECTORS(double)
#endif

#ifdef __CS_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__CS_SCALAR(half, as_ushort, HALF_EPSILON, HALF_MIN)
__CS_VECTORS(half)
#endif
