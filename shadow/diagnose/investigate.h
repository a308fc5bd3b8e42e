#pragma once

#include <functional>

#include "shadow/diagnose/observe.h"

namespace clshadow {

struct Diagnosis {
  // Without the wrong values that a second opinion has cleared.
  Subject subject;
  Evidence evidence;
  // A way of replaying that agrees with the primary, where the shadow does not.
  std::optional<Reference> better_reference;
};

// Runs the experiments that the observation calls for, within the runner's time. `on_finding` is
// called once a difference is known to be a finding, before the slow search for its place.
Diagnosis investigate(const Observed& observed, const Runner& runner,
                      const std::function<void()>& on_finding = {});

}  // namespace clshadow
