#include "shadow/source/instrument/error_bounds.h"

#include <array>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

struct Bound {
  std::string_view functions;
  int ulps;
  // Added to that.
  std::string_view absolute = "0";
};

// From "Relative error as ULPs" in the OpenCL C specification. Where a result is a sum that can
// cancel, the bound follows the terms' size.
constexpr auto kStrictBounds = std::to_array<Bound>({
    {"cbrt log1p rsqrt degrees radians", 2},
    {"exp exp2 exp10 expm1 log log2 log10 sqrt", 3},
    {"acos acosh asin asinh cos cosh cospi sin sincos sinh sinpi hypot length distance normalize",
     4},
    {"acospi asinpi atan atanh atanpi tan tanh", 5},
    {"atan2 atan2pi tanpi", 6},
    {"erf erfc pow pown powr rootn tgamma", 16},
    {"lgamma lgamma_r", 16, "16 * $e"},
    {"dot", 1, "2 * $e * dot(fabs($0), fabs($1))"},
    {"cross", 1, "$e * length($0) * length($1)"},
    {"mad", 1, "$e * fabs($0 * $1)"},
    {"mix", 1, "$e * (fabs($0) + fabs($1)) * (1 + fabs($2))"},
    {"smoothstep", 4, "$r * (1 - $r) * 1e-5f"},
    {"read_imagef", 2, "__cs_control->filter_error"},
    {"work_group_reduce_add work_group_scan_inclusive_add work_group_scan_exclusive_add "
     "sub_group_reduce_add sub_group_scan_inclusive_add sub_group_scan_exclusive_add",
     16, "16 * $e * fabs($0)"},
});

// The half_ functions may be 8192 ULP off, native_ ones any amount, and relaxed maths about as
// much as half_, and all may flush denormals. The comparison allows three times a sample's error,
// so these are a part of that.
constexpr auto kLooseBounds = std::to_array<Bound>({
    {"sin cos sincos sinpi cospi", 0, "0x1p-12f + fabs($0) * 0x1p-22f"},
    {"tan tanpi", 0, "(0x1p-12f + fabs($0) * 0x1p-22f) * (1 + $r * $r)"},
    {"log log2 log10 log1p", 2048, "0x1p-21f"},
    {"expm1 tanh sinh asinh atanh acosh", 2048, "0x1p-21f"},
    {"exp exp2 exp10 cosh pow pown powr rootn cbrt sqrt rsqrt recip divide asin acos atan atan2 "
     "length distance normalize",
     2048, "$m"},
});

// A denormal's last place is that of the smallest normal number.
bool may_underflow(std::string_view function) {
  return mentions("exp exp2 exp10 pow pown powr erfc tgamma atan2 atan2pi recip divide", function);
}

template <class Bounds>
std::optional<std::string> look_up(const Bounds& bounds, std::string_view function) {
  for (const Bound& bound : bounds)
    if (mentions(bound.functions, function))
      return cat(may_underflow(function) ? "fmax(fabs($r), $m)" : "fabs($r)", " * ($e * ",
                 bound.ulps, ") + ", bound.absolute);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> error_bound(const std::string& function, bool relaxed) {
  for (const std::string_view prefix : {"native_", "half_", "fast_"})
    if (function.starts_with(prefix))
      return look_up(kLooseBounds, std::string_view(function).substr(prefix.size()));
  if (relaxed && function == "fma") return look_up(kStrictBounds, "mad");
  // The specification asks more of relaxed exp and log, but Intel's runtime uses native ones.
  if (relaxed && !mentions("sqrt rsqrt length distance normalize", function))
    if (auto loose = look_up(kLooseBounds, function)) return loose;
  return look_up(kStrictBounds, function);
}

}  // namespace clshadow
