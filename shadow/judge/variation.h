#pragma once

#include <optional>

#include "shadow/replay/subject.h"

namespace clshadow {

// Makes results that a correct device could have given. Each is nothing if the run fails.
class Variation {
 public:
  Variation(const Subject& subject, const Runner& runner);

  // Work-items and groups in another order; the arithmetic is the shadow's own.
  std::optional<Memory> reordered(int sample);
  // With arithmetic that errs within its bounds, and in another order if that shows.
  std::optional<Memory> perturbed(int sample);
  // Whether another run is pointless: the kernel does not build, or keeps failing.
  [[nodiscard]] bool exhausted() const { return failures_ >= 6 || !runner_.has_time(); }

  // Why the last run that failed did.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  std::optional<Memory> run(SharedProgram program, ControlHeader header);

  const Subject& subject_;
  const Runner& runner_;
  ControlHeader sampler_errors_;
  SharedProgram reorderable_;
  int failures_ = 0;
  std::string problem_ = "the time ran out";
};

}  // namespace clshadow
