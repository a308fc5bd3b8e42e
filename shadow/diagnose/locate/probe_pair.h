#pragma once

#include <optional>
#include <vector>

#include "shadow/diagnose/locate/experiments.h"

namespace clshadow {

struct ProbeOutputs {
  std::vector<uint32_t> primary;
  std::vector<uint32_t> shadow;
  // Why there are none, if the reader should know.
  Facts facts;
};

// Runs a probing form of the kernel on both devices. A probe that changes the output cannot be
// trusted, and gives no words.
ProbeOutputs run_probe(const Subject& subject, Unit probe, uint64_t words,
                       std::string_view watching, bool is_steady, const Runner& runner);

// Whether two intermediate values differ by more than rounding usually does. `scale` is the size
// of the numbers round them.
bool differ_clearly(Number a, Number b, Scalar scalar, double scale);

}  // namespace clshadow
