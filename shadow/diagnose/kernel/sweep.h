#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "shadow/source/instrument/slices.h"
#include "shadow/system/clock.h"

namespace clshadow {

// Runs one box, and says what share of one run's room or time it took. Nothing ends the sweep.
using BoxRun = std::function<std::optional<double>(const Box&)>;

// Runs the whole launch at once if it fits. Otherwise runs the first, last and edge groups and
// the suspects, then others until `budget` is spent. Returns how many groups were covered.
uint64_t sweep(const Triple& groups, const std::vector<Triple>& suspects, Seconds budget,
               const BoxRun& run);

}  // namespace clshadow
