#pragma once

#include "shadow/compare/number.h"
#include "shadow/compare/view.h"

namespace clshadow {

// The differences that need no experiment to excuse them.
struct Leniency {
  int ulps = 0;
  bool flushes_halves = false;
  bool flushes_floats = false;
  bool flushes_doubles = false;
  bool ignores_zero_sign = false;
  bool finite_only = false;
  bool relaxed = false;

  // The same for one view.
  [[nodiscard]] Leniency within(const View& view) const;
  [[nodiscard]] bool flushes(Scalar scalar) const;
  // A rule with a tolerance replaces all of the above.
  [[nodiscard]] bool accepts(Number a, Number b, const Slot& slot, const Rule* rule) const;
};

// What the build options and the primary allow. A kernel that only moves floats is allowed nothing.
Leniency leniency_for(const Launch& launch, bool computes_with_floats);

}  // namespace clshadow
