#pragma once

#include <functional>

#include "shadow/replay/subject.h"

namespace clshadow {

// The engine has memory at addresses of its own, and a word's value alone does not show whether it
// is a pointer, or to which of two allocations that touch. A fault counts only if the launch has
// it under every reading.
EngineReport run_under_best_reading(const Subject& subject, EngineJob job,
                                    const std::function<EngineReport(const EngineJob&)>& run);

// Whether an argument could be meant as the end of the allocation that the one before it is in.
bool has_argument_at_border(const Launch& launch);

}  // namespace clshadow
