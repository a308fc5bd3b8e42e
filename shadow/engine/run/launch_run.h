#pragma once

#include <functional>

#include "shadow/engine/kernel.h"
#include "shadow/system/clock.h"

namespace clshadow::engine {

// Told now and then how many groups have ended, and after how long. False calls the run off.
using Watcher = std::function<bool(uint64_t groups_done, Seconds time)>;

// Runs every group that the budget allows, on all cores. Nothing if it was called off.
// Throws NotCovered.
std::optional<EngineReport> run_launch(const Kernel& kernel, const EngineJob& job,
                                       const Watcher& watcher);

// The first and last groups, the other corners, and the middle of each edge and face, sorted.
std::vector<uint64_t> edge_groups(const Triple& groups);

}  // namespace clshadow::engine
