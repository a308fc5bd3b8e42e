#pragma once

#include <optional>

#include "shadow/check/kernel_record.h"

namespace clshadow {

bool can_be_sliced(const Subject& subject, const KernelRecord& kernel);

// False if the whole launch takes too long. Otherwise the subject has the shadow's result, unless
// the run failed, which is left for the usual replay to meet again.
bool replay_if_quick(Subject& subject, KernelRecord& kernel, const Runner& runner);

struct SliceCheck {
  uint64_t groups = 0;
  bool agrees = false;
  // If it does not: those groups as a launch of their own, with what the primary left where they
  // write.
  Capture alone;
};

// Replays the kernel's next block of groups. Nothing if that showed nothing.
std::optional<SliceCheck> check_slice(const Subject& subject, KernelRecord& kernel,
                                      const Runner& runner);
// The same for a launch that is too slow to replay whole, with a block that is small enough.
std::optional<SliceCheck> check_slow_launch(const Subject& subject, KernelRecord& kernel,
                                            const Runner& runner);

}  // namespace clshadow
