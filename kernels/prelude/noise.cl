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

// Whether this run does here what only a build option permits: it assumes that no value is NaN or
// infinite, or it multiplies in an order that overflows.
static bool __cs_takes_liberty(uint site) {
  return __cs_control->liberties == 1 || (__cs_control->liberties > 1 && __cs_coin(0, site));
}

#define __CS_COMPARES_WRONGLY(A, B, SITE)                                                                 \
  ((isunordered(A, B) || (isinf(A) && isinf(B))) && (char)__cs_takes_liberty(SITE))

// Inlined at every operation, these make PoCL take minutes over a large kernel.
#define __CS_CALLED __CS_HELPER __attribute__((noinline))

#define __CS_SCALAR(T, BITS, EPSILON, SMALLEST)                                                           \
  __CS_HELPER T __cs_flush(T x) {                                                                         \
    const uint mode = __cs_control->flush_denormals;                                                      \
    return (mode & sizeof(T)) && fabs(x) < SMALLEST ? (mode & 1 ? x * 0 : (T)0) : x;                      \
  }                                                                                                       \
  __CS_HELPER T __cs_square(T x) { return x * x; }                                                        \
  /* The largest magnitude among the lanes, with NaN counted as infinite. */                              \
  __CS_HELPER T __cs_largest(T x) { return isnan(x) ? (T)INFINITY : fabs(x); }                            \
  /* The value of the lowest bit that is set. */                                                          \
  __CS_HELPER T __cs_grain(T x) {                                                                         \
    const bool is_power_of_two = (BITS(x) & (BITS(SMALLEST) - 1)) == 0;                                   \
    const __typeof__(BITS(x)) rest = BITS(x) & (BITS(x) - 1);                                             \
    return fabs(is_power_of_two ? x : x - as_##T(rest));                                                  \
  }                                                                                                       \
  /* Unlike a built-in's error, this one never has the same sign throughout a run. */                     \
  __CS_CALLED T __cs_either_way(T x, T error, uint site) {                                                \
    return !isfinite(error) || error <= 0 ? x : __cs_coin(BITS(x), site) ? x + error : x - error;         \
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
    if (__CS_FINITE_ONLY && isinf(b) && __cs_takes_liberty(site)) return NAN;                             \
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

#define __CS_VECTOR(T, V, LOW, HIGH)                                                                      \
  __CS_HELPER V __cs_flush(V x) { return (V)(__cs_flush(x.LOW), __cs_flush(x.HIGH)); }                    \
  __CS_HELPER V __cs_either_zero(V x, uint site) {                                                        \
    return (V)(__cs_either_zero(x.LOW, site), __cs_either_zero(x.HIGH, site));                            \
  }                                                                                                       \
  __CS_HELPER V __cs_square(V x) { return x * x; }                                                        \
  __CS_HELPER T __cs_largest(V x) { return fmax(__cs_largest(x.LOW), __cs_largest(x.HIGH)); }             \
  __CS_HELPER V __cs_grain(V x) { return (V)(__cs_grain(x.LOW), __cs_grain(x.HIGH)); }                    \
  __CS_BY_LANES(V, __cs_either_way, LOW, HIGH)                                                            \
  __CS_BY_LANES(V, __cs_off_by, LOW, HIGH)                                                                \
  __CS_BY_LANES(V, __cs_multiply, LOW, HIGH)                                                              \
  __CS_BY_LANES(V, __cs_add, LOW, HIGH)                                                                   \
  __CS_BY_LANES(V, __cs_subtract, LOW, HIGH)                                                              \
  __CS_BY_LANES(V, __cs_divide, LOW, HIGH)

// Relaxed maths may regroup a sum or a product. A chain keeps two measures of the operands so far.
// An operand that equals the chain's last result is taken to be that result, and brings the
// measures that it had. That is how a chain goes round a loop.
//
// A sum keeps the sum of its terms' magnitudes, which bounds every partial sum, and the reciprocal
// of their finest grain. While the product of the two is small, every order is exact.
// A product keeps the logarithms of its large factors and of its small ones, which say whether
// some order overflows or underflows.
#ifdef __CS_RELAXED
#define __CS_CHAIN(T, V, EPSILON, SMALLEST)                                                               \
  typedef struct {                                                                                        \
    V last, last_first, last_second, first, second;                                                       \
  } __cs_chain_##V;                                                                                       \
  __CS_HELPER V __cs_carried(V result, __private __cs_chain_##V* c) {                                     \
    c->last_first = c->first, c->last_second = c->second;                                                 \
    c->first = c->second = 0;                                                                             \
    return c->last = result;                                                                              \
  }                                                                                                       \
  __CS_CALLED V __cs_term(V x, __private __cs_chain_##V* c) {                                             \
    const V fineness = x == 0 ? (V)(0) : 1 / __cs_grain(x);                                               \
    c->first += x == c->last && x != 0 ? c->last_first : fabs(x);                                         \
    c->second = fmax(c->second, x == c->last && x != 0 ? c->last_second : fineness);                      \
    return x;                                                                                             \
  }                                                                                                       \
  __CS_CALLED V __cs_end_sum(V sum, __private __cs_chain_##V* c, uint site) {                             \
    const T scale = __cs_control->liberties ? (T)0 : (T)__cs_control->noise_scale * EPSILON / 2;          \
    const V error = c->first * c->second * EPSILON > 2 ? c->first * scale : (V)(0);                       \
    return __cs_carried(__cs_either_way(sum, error, site), c);                                            \
  }                                                                                                       \
  __CS_CALLED V __cs_power(V x, T exponent, __private __cs_chain_##V* c) {                                \
    if (!__cs_control->liberties) return x;                                                               \
    const V size = x == 0 ? (V)(0) : exponent * (logb(x) + (T)0.5f);                                      \
    c->first += x == c->last ? c->last_first : fmax(size, (T)0);                                          \
    c->second += x == c->last ? c->last_second : fmin(size, (T)0);                                        \
    return x;                                                                                             \
  }                                                                                                       \
  __CS_HELPER V __cs_factor(V x, __private __cs_chain_##V* c) { return __cs_power(x, (T)1, c); }          \
  __CS_HELPER V __cs_divisor(V x, __private __cs_chain_##V* c) { return __cs_power(x, (T)-1, c); }        \
  __CS_CALLED V __cs_end_product(V product, __private __cs_chain_##V* c, uint site) {                     \
    if (!__cs_control->liberties) return product;                                                         \
    const T limit = logb(SMALLEST) + 1;                                                                   \
    if (__cs_control->liberties % 2 == 1) product = c->first > -limit ? product * (T)INFINITY : product;  \
    if (__cs_control->liberties % 2 == 0) product = c->second < limit ? product * 0 : product;            \
    return __cs_carried(product, c);                                                                      \
  }
#else
#define __CS_CHAIN(T, V, EPSILON, SMALLEST)
#endif

#define __CS_TYPE(T, BITS, EPSILON, SMALLEST)                                                             \
  __CS_SCALAR(T, BITS, EPSILON, SMALLEST)                                                                 \
  __CS_VECTOR(T, T##2, x, y)                                                                              \
  __CS_VECTOR(T, T##3, xy, z)                                                                             \
  __CS_VECTOR(T, T##4, lo, hi)                                                                            \
  __CS_VECTOR(T, T##8, lo, hi)                                                                            \
  __CS_VECTOR(T, T##16, lo, hi)                                                                           \
  __CS_CHAIN(T, T, EPSILON, SMALLEST)                                                                     \
  __CS_CHAIN(T, T##2, EPSILON, SMALLEST)                                                                  \
  __CS_CHAIN(T, T##3, EPSILON, SMALLEST)                                                                  \
  __CS_CHAIN(T, T##4, EPSILON, SMALLEST)                                                                  \
  __CS_CHAIN(T, T##8, EPSILON, SMALLEST)                                                                  \
  __CS_CHAIN(T, T##16, EPSILON, SMALLEST)

__CS_TYPE(float, as_uint, FLT_EPSILON, FLT_MIN)

#ifdef __CS_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// -cl-single-precision-constant would make floats of DBL_EPSILON and DBL_MIN.
#define __CS_DBL_MIN as_double(0x0010000000000000ul)
__CS_TYPE(double, as_ulong, as_double(0x3cb0000000000000ul), __CS_DBL_MIN)
#endif

#ifdef __CS_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__CS_TYPE(half, as_ushort, HALF_EPSILON, HALF_MIN)
#endif
