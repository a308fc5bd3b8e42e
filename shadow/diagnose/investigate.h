#pragma once

#include "shadow/diagnose/observe.h"

namespace clshadow {

struct Diagnosis {
  // Without the wrong values that a second opinion has cleared.
  Subject subject;
  Evidence evidence;
  // A way of replaying that agrees with the primary, where the shadow does not.
  std::optional<Reference> better_reference;
};

// Runs the experiments that the observation calls for, within the runner's time.
Diagnosis investigate(const Observed& observed, const Runner& runner);

}  // namespace clshadow
