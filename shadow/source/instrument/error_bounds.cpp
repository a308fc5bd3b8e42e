// The numbers come from "Relative Error as ULPs" in the OpenCL C specification. A value passes at
// three times a run's error, so an entry is at least a third of the specification's bound. Small
// bounds are taken whole, since the shadow's own error counts too.
#include "shadow/source/instrument/error_bounds.h"

#include <algorithm>
#include <array>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

struct Bound {
  std::string_view functions;
  int ulps;
  // Added to that.
  std::string_view absolute = "0";
  // Much the same, as PlainBound has it.
  double constant = 0;
  double of_first = 0;
  double of_product = 0;
};

// Those for double are the same or within a factor of two, and those for half are about half.
constexpr auto kStrictBounds = std::to_array<Bound>({
    {"cbrt log1p rsqrt degrees radians", 2},
    {"exp exp2 exp10 expm1 log log2 log10 sqrt", 3},
    {"acos acosh asin asinh cos cosh cospi sin sincos sinh sinpi hypot", 4},
    {"acospi asinpi atan atanh atanpi tan tanh", 5},
    {"atan2 atan2pi tanpi length normalize", 6},
    {"distance", 11},
    {"erf erfc pow pown powr rootn tgamma", 16},
    // The specification gives no bound for these two.
    {"lgamma lgamma_r", 16, "16 * $u", 16 * 0x1p-23},
    {"dot", 1, "$e * ($n - 0.5f) * __cs_square(fmax(__cs_largest($0), __cs_largest($1)))", 0, 0, 1},
    {"cross", 1, "$e * 1.5f * __cs_square(fmax(__cs_largest($0), __cs_largest($1)))", 0, 0, 1},
    {"mad", 1, "$u * fabs($0 * $1)", 0, 0, 1},
    // 1e-3 and 1e-5. For double there is no bound, and those would hide real faults.
    {"mix", 1, "$u * (fabs($0) + fabs($1)) * (1 + fabs($2)) + ($t)($e > 1e-8f ? 5e-4f : 0)", 5e-4,
     2},
    {"smoothstep", 4, "$e > 1e-8f ? 5e-6f : 64 * $e", 5e-6},
    {"read_imagef", 2, "__cs_control->filter_error", 0x1p-9},
    {"read_imageh", 2, "__cs_control->filter_error"},
});

// The embedded profile allows these 4 ULP, and states no bound for the geometric functions.
constexpr auto kEmbeddedBounds = std::to_array<Bound>({
    {"cbrt exp exp2 exp10 expm1 log log2 log10 log1p rsqrt sqrt", 4},
    {"length distance normalize", 64},
});

// For the half_ and fast_ functions and for relaxed maths, where most bounds are 8192 ULP. The
// absolute parts are for the formulas that relaxed maths may use, such as log(x + 1) for log1p.
constexpr int kLoose = 3072;
constexpr auto kLooseBounds = std::to_array<Bound>({
    {"sin cos sincos sinpi cospi", 0, "0x1p-12f + fabs($0) * 0x1p-22f", 0x1p-12, 2},
    {"tan tanpi", 0, "(0x1p-12f + fabs($0) * 0x1p-22f) * (1 + $r * $r)", 0x1p-11, 4},
    {"log log2 log10 log1p expm1 tanh sinh atanh acosh", kLoose, "0x1p-21f", 0x1p-21},
    {"asinh", kLoose, "0x1p-21f + 2 * $e * __cs_square(fmin($0, 0))", 0x1p-21},
    {"pow pown powr", kLoose, "$m + fabs($r * $1) * 0x1p-22f"},
    {"exp exp2 exp10 cosh rootn cbrt sqrt rsqrt recip divide asin acos atan atan2 asinpi acospi "
     "atanpi atan2pi length distance normalize",
     kLoose, "$m"},
});

// For native_ functions, which have no bound, and where relaxed maths asks for 4096 ULP or less.
// It asks much more of exp and log, but Intel's runtime uses the native ones.
constexpr int kNative = 2048;
constexpr std::string_view kRelaxedLikeNative = "exp exp2 log log2 log10 asin acos atan";

// The terms of a reduction may be added or multiplied in any order.
constexpr Bound kReductionBound{"", 16, "16 * $u * fabs($0)", 0, 16};

struct DomainGap {
  std::string_view functions;
  std::string_view condition;
};

constexpr auto kDomainGaps = std::to_array<DomainGap>({
    {"pow pown powr atan2 atan2pi", "$0 == 0 && $1 == 0"},
    {"sinh cosh tanh", "fabs($0) > 88"},
    {"asinh acosh", "$0 < -2048 || $0 > 0x1p63f"},
    {"normalize fast_normalize", "__cs_largest($0) < 0x1p-63f"},
});

// A denormal's last place is that of the smallest normal number. So is that of a zero, where it may
// be a result that underflowed.
std::string_view size_of_result(std::string_view function) {
  return mentions("exp exp2 exp10 pow pown powr erfc tgamma atan2 atan2pi recip divide", function)
             ? "fmax(fabs($r), $m)"
             : "($r == 0 ? ($t)(0) : fmax(fabs($r), $m))";
}

template <class Table>
auto* entry_for(const Table& table, std::string_view function) {
  const auto found = std::ranges::find_if(
      table, [&](const auto& entry) { return mentions(entry.functions, function); });
  return found == table.end() ? nullptr : &*found;
}

struct Choice {
  // Null if the function is exact.
  const Bound* bound = nullptr;
  // Without its prefix.
  std::string_view function;
  int most_ulps = kLoose;

  [[nodiscard]] int ulps() const { return std::min(bound->ulps, most_ulps); }
};

Choice choose_bound(std::string_view function, const MathRules& rules) {
  for (const std::string_view prefix : {"native_", "half_", "fast_"}) {
    if (!function.starts_with(prefix)) continue;
    const std::string_view name = function.substr(prefix.size());
    return {entry_for(kLooseBounds, name), name, prefix == "native_" ? kNative : kLoose};
  }
  if (contains(function, "_group_") && (function.ends_with("_add") || function.ends_with("_mul")))
    return {&kReductionBound, function};
  if (rules.relaxed && function == "fma") return choose_bound("mad", rules);
  if (rules.relaxed && !mentions("sqrt rsqrt length distance normalize", function))
    if (const Bound* loose = entry_for(kLooseBounds, function))
      return {loose, function, mentions(kRelaxedLikeNative, function) ? kNative : kLoose};
  const Bound* embedded = rules.embedded ? entry_for(kEmbeddedBounds, function) : nullptr;
  return {embedded ? embedded : entry_for(kStrictBounds, function), function};
}

}  // namespace

std::optional<std::string> error_bound(const std::string& function, const MathRules& rules) {
  const Choice choice = choose_bound(function, rules);
  if (!choice.bound) return std::nullopt;
  return cat(size_of_result(choice.function), " * ($u * ", choice.ulps(), ") + ($t)(",
             choice.bound->absolute, ')');
}

std::optional<PlainBound> plain_bound(const std::string& function, const MathRules& rules) {
  const Choice choice = function.empty() ? Choice() : choose_bound(function, rules);
  const Bound* bound = choice.bound;
  if (!bound) return std::nullopt;
  return PlainBound{choice.ulps(), bound->constant, bound->of_first, bound->of_product};
}

std::optional<std::string> relaxed_domain_gap(const std::string& function) {
  const DomainGap* gap = entry_for(kDomainGaps, function);
  return gap ? std::optional<std::string>(gap->condition) : std::nullopt;
}

}  // namespace clshadow
