#pragma once

#include <optional>

#include "shadow/check/kernel_record.h"

namespace clshadow {

bool can_be_sliced(const Subject& subject, const KernelRecord& kernel);

// False if the whole launch takes too long. Otherwise the subject has the shadow's result, unless
// the run failed, which is left for the usual replay to meet again.
bool replay_if_quick(Subject& subject, KernelRecord& kernel, const Runner& runner);

// Field mode's short cut for a large launch: replays the next few work-groups alone, and compares
// what they wrote. Returns how many groups matched, or nothing if the whole launch must be
// replayed: it is small, its groups may depend on each other, or the slice differs.
std::optional<uint64_t> check_slice(const Subject& subject, KernelRecord& kernel,
                                    const Runner& runner);

}  // namespace clshadow
