#pragma once

#include "shadow/check/kernel_record.h"

namespace clshadow {

// What comparing one launch has shown, for the host checks to build on.
struct CheckedLaunch {
  enum class Agreement : uint8_t { none, close, exact };

  // Null if it was not looked at.
  std::shared_ptr<KernelRecord> kernel;
  // With the local size that the driver chose, if that has been found.
  Range range;
  // How the shadow's output compared with the primary's.
  Agreement agreement = Agreement::none;
  Seconds shadow_time{};
  // What such a launch takes to check once its kernel is built.
  Seconds time{};
};

}  // namespace clshadow
