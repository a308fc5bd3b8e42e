#include "shadow/compare/leniency.h"

#include <algorithm>
#include <cmath>

#include "shadow/model/device_traits.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

bool within_rule(Number a, Number b, Scalar scalar, const Rule& rule) {
  if (a == b) return !rule.exact || std::signbit(a) == std::signbit(b);
  if (!std::isfinite(a) || !std::isfinite(b)) return false;
  const double gap = std::abs(a - b);
  const double size = std::max(std::abs(a), std::abs(b));
  return gap <= rule.absolute.value_or(0) || gap <= size * rule.relative.value_or(0) ||
         gap <= unit_in_last_place(size, scalar) * rule.ulp.value_or(0);
}

}  // namespace

Leniency Leniency::within(const View& view) const {
  Leniency narrowed = *this;
  if (view.is_exact) narrowed.ulps = 0;
  return narrowed;
}

bool Leniency::flushes(Scalar scalar) const {
  if (scalar == Scalar::f16) return flushes_halves;
  return scalar == Scalar::f64 ? flushes_doubles : flushes_floats;
}

bool Leniency::accepts(Number a, Number b, const Slot& slot, const Rule* rule) const {
  // A NaN's sign and payload are the device's own.
  if (std::isnan(a) && std::isnan(b)) return true;
  if (rule && rule->sets_tolerance()) return within_rule(a, b, slot.scalar, *rule);
  if (!is_floating(slot.scalar)) return std::abs(a - b) <= (slot.rounded ? 1 : 0);
  // A NaN or an infinity in one result alone needs a valid run that has one too.
  if (!std::isfinite(a) || !std::isfinite(b))
    return a == b || (finite_only && !std::isfinite(a) && !std::isfinite(b));

  const bool flushed = flushes(slot.scalar);
  if (a == b) return std::signbit(a) == std::signbit(b) || ignores_zero_sign || flushed;
  const double size = std::max(std::abs(a), std::abs(b));
  // Without denormals, the number next to zero is the smallest normal one.
  if (flushed && size == smallest_normal(slot.scalar) && std::min(std::abs(a), std::abs(b)) > 0 &&
      std::signbit(a) == std::signbit(b))
    return true;
  // Two different denormals may well be two small integers, stored with as_float.
  if (size < smallest_normal(slot.scalar)) return flushed && (a == 0 || b == 0);
  return std::abs(a - b) <= unit_in_last_place(size, slot.scalar) *
                                (slot.scalar == Scalar::f16 ? std::min(ulps, 1) : ulps);
}

Leniency leniency_for(const Launch& launch, bool computes_with_floats) {
  if (!computes_with_floats) return {};
  std::string options = launch.program->link_options;
  for (const Unit& unit : launch.program->units) options += ' ' + unit.options;
  const bool fast = contains(options, "-cl-fast-relaxed-math");
  const bool relaxed = fast || contains(options, "-cl-unsafe-math-optimizations");
  const bool flushes = relaxed || contains(options, "-cl-denorms-are-zero");
  const bool flushes_floats = flushes || !launch.primary->keeps_denormals;
  return {.ulps = 4,
          .flushes_halves = flushes_floats || launch.primary->has(trait::kFlushesHalf),
          .flushes_floats = flushes_floats,
          .flushes_doubles = flushes,
          .ignores_zero_sign = relaxed || contains(options, "-cl-no-signed-zeros"),
          .finite_only = fast || contains(options, "-cl-finite-math-only"),
          .relaxed = relaxed};
}

}  // namespace clshadow
