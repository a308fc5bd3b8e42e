#pragma once

#include "shadow/check/kernel_record.h"
#include "shadow/diagnose/observe.h"

// The steps of a launch on its way to the judge. Each takes the subject and returns it, and keeps
// what it learns of the kernel in its record.
namespace clshadow {

// A handle that the layer did not know would be a wild pointer in the executor.
bool has_unknown_handle(const Launch& launch, const KernelFacts& facts);

// With the local size that the driver chose, if the kernel depends on one and it can be had.
Subject with_local_size(Subject subject, KernelRecord& kernel, const Runner& runner);

// Judged against a build that fuses no a*b+c, if that is nearer to the primary's result and
// measuring the rounding is slow or fails.
Observed observe_with_nearest_fusing(Subject subject, KernelRecord& kernel, const Runner& runner);

// The launch judged in the other language version, if that accounts for the primary's result.
std::optional<Observed> observe_in_other_version(const Observed& observed, KernelRecord& kernel,
                                                 const Runner& runner);

// For a kernel with no other result: the launch with its final local memory as output, and what the
// primary makes of that in a process of its own.
std::optional<Capture> rerun_for_local_memory(const Subject& subject, const Runner& runner);

}  // namespace clshadow
