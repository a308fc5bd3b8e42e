#pragma once

#include <optional>
#include <string>

#include "shadow/compare/view.h"

namespace clshadow {

// Gives results that a correct device could have given. Each is nothing if its run fails.
class SampleSource {
 public:
  SampleSource() = default;
  SampleSource(const SampleSource&) = delete;
  SampleSource& operator=(const SampleSource&) = delete;
  virtual ~SampleSource() = default;

  // Work-items and groups in another order; the arithmetic is the shadow's own.
  virtual std::optional<Memory> reordered(int sample) = 0;
  // With arithmetic that errs within its bounds, and in another order if that shows.
  virtual std::optional<Memory> perturbed(int sample) = 0;
  // With the liberties that build options give: NaN and infinity are assumed away, and products
  // overflow or underflow wherever some order of their factors would.
  virtual std::optional<Memory> with_liberties(int sample) = 0;

  // Whether another run is pointless: the kernel does not build, or keeps failing.
  [[nodiscard]] virtual bool exhausted() const = 0;
  // Why the last run that failed did.
  [[nodiscard]] virtual std::string problem() const = 0;
};

}  // namespace clshadow
