#pragma once

#include <optional>
#include <vector>

#include "shadow/diagnose/experiments.h"

namespace clshadow {

struct ProbeOutputs {
  std::vector<uint32_t> primary;
  std::vector<uint32_t> shadow;
};

// Runs a probing form of the kernel on both devices. A probe that changes the output cannot be
// trusted: the result is then nothing, and the evidence says so.
std::optional<ProbeOutputs> run_probe(Inquiry& inquiry, Unit probe, uint64_t words,
                                      std::string_view watching);

// Whether two intermediate values differ by more than rounding usually does. `scale` is the size
// of the numbers round them.
bool differ_clearly(Number a, Number b, Scalar scalar, Number scale);

}  // namespace clshadow
