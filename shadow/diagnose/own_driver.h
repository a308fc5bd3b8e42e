#pragma once

#include "shadow/diagnose/observe.h"

namespace clshadow {

// Whether the launch was replayed by the very driver that ran it, which would repeat its own
// faults.
bool is_on_own_driver(const Launch& launch, const Reference& reference, Drivers& drivers);

// For a launch that agrees with such a replay: runs it on the engine too, for about `budget`.
// Nothing if the engine has no result that every device must give. Where the two differ, the
// engine's result takes the shadow's place.
std::optional<Observed> observe_on_engine(Observed observed, Seconds budget, const Runner& runner);

}  // namespace clshadow
