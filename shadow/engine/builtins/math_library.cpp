#include "shadow/engine/builtins/math_library.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <numbers>

#include "shadow/compare/number.h"

namespace clshadow::engine {
namespace {

constexpr double kPi = std::numbers::pi;

int largest_exponent(int precision) { return precision == 11 ? 15 : precision == 24 ? 127 : 1023; }

double last_place(double value, int precision) {
  const int least = 1 - largest_exponent(precision);
  return std::ldexp(1.0, (value == 0 ? least : std::max(std::ilogb(value), least)) - precision + 1);
}

double largest_finite(int precision) {
  return std::ldexp(2 - std::ldexp(1.0, 1 - precision), largest_exponent(precision));
}

double rounded(double value, int precision, uint64_t direction) {
  if (!std::isfinite(value)) return value;
  const double step = last_place(value, precision);
  const bool goes_up = direction == 'p' || (direction == 'z' && value < 0);
  const double result = (goes_up ? std::ceil(value / step) : std::floor(value / step)) * step;
  const double most = largest_finite(precision);
  return goes_up ? std::max(result, -most) : std::min(result, most);
}

double next_after(double x, double y, double bits) {
  const auto precision = static_cast<int>(bits);
  if (x == y || std::isnan(x) || std::isnan(y)) return x == y ? y : x + y;
  if (std::isinf(x)) return std::copysign(largest_finite(precision), x);
  return rounded(std::nextafter(x, y), precision, y > x ? 'p' : 'n');
}

// Whole turns are taken off first, which is exact.
double sine_of_turns(double x) {
  double part = std::remainder(x, 2.0);
  if (std::abs(part) > 0.5) part = std::copysign(1.0, part) - part;
  return part == 0 ? std::copysign(0.0, x) : std::sin(kPi * part);
}

double cosine_of_turns(double x) {
  const double part = std::abs(std::remainder(x, 2.0));
  return part < 0.25 ? std::cos(kPi * part) : std::sin(kPi * (0.5 - part));
}

double positive_power(double x, double y, double /*precision*/) {
  const bool has_no_limit = ((x == 0 || std::isinf(x)) && y == 0) || (x == 1 && std::isinf(y));
  return x < 0 || std::isnan(x) || std::isnan(y) || has_no_limit ? NAN : std::pow(std::abs(x), y);
}

double root(double x, double n, double /*precision*/) {
  const bool is_odd = std::fmod(n, 2) != 0;
  if (n == 0 || (x < 0 && !is_odd)) return NAN;
  // The second factor makes up for the rounding of 1 / n.
  const double power = 1 / n;
  double size = std::pow(std::abs(x), power);
  if (std::isfinite(x) && x != 0) size *= std::pow(std::abs(x), std::fma(-power, n, 1) / n);
  return is_odd ? std::copysign(size, x) : size;
}

double fraction(double x, double /*y*/, double precision) {
  if (std::isnan(x) || x == 0) return x;
  if (std::isinf(x)) return std::copysign(0.0, x);
  return std::min(x - std::floor(x), 1 - std::ldexp(1.0, -static_cast<int>(precision)));
}

double exponent_of(double x) {
  int exponent = 0;
  std::frexp(x, &exponent);
  return std::isfinite(x) ? exponent : 0;
}

// OpenCL asks for seven bits of the quotient, where C gives three.
double quotient_bits(double x, double y, double /*precision*/) {
  if (!std::isfinite(x) || !std::isfinite(y) || y == 0) return 0;
  const double size = std::abs(y);
  const double part = std::fmod(std::abs(x), 128 * size);
  const double bits = std::fmod(std::rint(part / size - std::remainder(part, size) / size), 128);
  return std::signbit(x) == std::signbit(y) ? bits : -bits;
}

double sign_of_gamma(double x, double /*y*/, double /*precision*/) {
  int sign = 0;
  lgamma_r(x, &sign);
  return std::isnan(x) || (x <= 0 && x == std::floor(x)) ? 0 : sign;
}

double log_gamma(double x, double /*y*/, double /*precision*/) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

}  // namespace

#define CLSHADOW_MATH(expression)                                           \
  [](double x, [[maybe_unused]] double y, double /*precision*/) -> double { \
    return static_cast<double>(expression);                                 \
  }
#define CLSHADOW_FROM_C(name)              \
  {                                        \
    #name, { CLSHADOW_MATH(std::name(x)) } \
  }
#define CLSHADOW_FROM_C_OF_TWO(name)          \
  {                                           \
    #name, { CLSHADOW_MATH(std::name(x, y)) } \
  }

const MathEntry* math_function(std::string_view name) {
  static const std::map<std::string_view, MathEntry> functions{
      // clang-format off
      CLSHADOW_FROM_C(acos), CLSHADOW_FROM_C(acosh), CLSHADOW_FROM_C(asin), CLSHADOW_FROM_C(asinh),
      CLSHADOW_FROM_C(atan), CLSHADOW_FROM_C(atanh), CLSHADOW_FROM_C(cbrt), CLSHADOW_FROM_C(cos),
      CLSHADOW_FROM_C(cosh), CLSHADOW_FROM_C(erf), CLSHADOW_FROM_C(erfc), CLSHADOW_FROM_C(exp),
      CLSHADOW_FROM_C(exp2), CLSHADOW_FROM_C(expm1), CLSHADOW_FROM_C(log), CLSHADOW_FROM_C(log2),
      CLSHADOW_FROM_C(log10), CLSHADOW_FROM_C(log1p), CLSHADOW_FROM_C(logb), CLSHADOW_FROM_C(sin),
      CLSHADOW_FROM_C(sinh), CLSHADOW_FROM_C(tan), CLSHADOW_FROM_C(tanh), CLSHADOW_FROM_C(tgamma),
      CLSHADOW_FROM_C_OF_TWO(atan2), CLSHADOW_FROM_C_OF_TWO(fdim), CLSHADOW_FROM_C_OF_TWO(fmod),
      CLSHADOW_FROM_C_OF_TWO(hypot), CLSHADOW_FROM_C_OF_TWO(pow), CLSHADOW_FROM_C_OF_TWO(remainder),
      // clang-format on
      {"acospi", {CLSHADOW_MATH(std::acos(x) / kPi)}},
      {"asinpi", {CLSHADOW_MATH(std::asin(x) / kPi)}},
      {"atanpi", {CLSHADOW_MATH(std::atan(x) / kPi)}},
      {"atan2pi", {CLSHADOW_MATH(std::atan2(x, y) / kPi)}},
      {"cospi", {CLSHADOW_MATH(cosine_of_turns(x))}},
      {"sinpi", {CLSHADOW_MATH(sine_of_turns(x))}},
      {"tanpi", {CLSHADOW_MATH(sine_of_turns(x) / cosine_of_turns(x))}},
      {"exp10", {CLSHADOW_MATH(std::pow(10.0, x))}},
      {"degrees", {CLSHADOW_MATH(x * (180 / kPi))}},
      {"radians", {CLSHADOW_MATH(x * (kPi / 180))}},
      {"ilogb",
       {CLSHADOW_MATH(std::isnan(x) ? INT_MAX
                      : x == 0      ? INT_MIN
                                    : std::ilogb(x))}},
      {"ldexp", {CLSHADOW_MATH(std::ldexp(x, static_cast<int>(y)))}},
      {"lgamma", {log_gamma}},
      {"maxmag",
       {CLSHADOW_MATH(std::abs(x) > std::abs(y)   ? x
                      : std::abs(y) > std::abs(x) ? y
                                                  : std::fmax(x, y))}},
      {"minmag",
       {CLSHADOW_MATH(std::abs(x) < std::abs(y)   ? x
                      : std::abs(y) < std::abs(x) ? y
                                                  : std::fmin(x, y))}},
      {"nextafter", {next_after}},
      {"pown", {CLSHADOW_MATH(std::pow(x, y))}},
      {"powr", {positive_power}},
      {"rootn", {root}},
      {"sign",
       {CLSHADOW_MATH(std::isnan(x) ? 0
                      : x == 0      ? x
                                    : std::copysign(1.0, x))}},
      {"fract", {fraction, CLSHADOW_MATH(std::floor(x))}},
      {"frexp",
       {CLSHADOW_MATH(std::ldexp(x, -static_cast<int>(exponent_of(x)))),
        CLSHADOW_MATH(exponent_of(x))}},
      {"lgamma_r", {log_gamma, sign_of_gamma}},
      {"modf", {CLSHADOW_MATH(std::modf(x, &y)), CLSHADOW_MATH(std::trunc(x))}},
      {"remquo", {CLSHADOW_MATH(std::remainder(x, y)), quotient_bits}},
      {"sincos", {CLSHADOW_MATH(std::sin(x)), CLSHADOW_MATH(std::cos(x))}},
  };
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : &found->second;
}

double round_double(double value, uint64_t precision, uint64_t direction) {
  return rounded(value, static_cast<int>(precision), direction);
}

double round_integer(uint64_t bits, uint64_t is_unsigned, uint64_t precision, uint64_t direction) {
  const Number exact = Number::of_integer(bits, is_unsigned == 0);
  const double excess = exact - Number(double{exact});
  const bool goes_up = direction == 'p' || (direction == 'z' && exact < 0);
  const bool is_short = goes_up ? excess > 0 : excess < 0;
  return rounded(is_short ? std::nextafter(double{exact}, goes_up ? HUGE_VAL : -HUGE_VAL) : exact,
                 static_cast<int>(precision), direction);
}

}  // namespace clshadow::engine
