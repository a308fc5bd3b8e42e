#pragma once

#include "shadow/model/finding.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// What a launch's memory shows, which is quick to see.
struct NonFiniteValues {
  // The first NaN or infinity that the primary wrote, and the view that it is in.
  size_t view = 0;
  Value first;
  uint64_t count = 0;
  bool were_inputs_finite = true;
};

std::optional<NonFiniteValues> non_finite_written_by(const Subject& subject);
// Asks the engine where they come from. Nothing if they were only passed on, or are constants.
std::optional<Finding> trace_non_finite(const Subject& subject, const NonFiniteValues& values,
                                        const Runner& runner);

}  // namespace clshadow
