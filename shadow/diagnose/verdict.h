#pragma once

#include <string>

#include "shadow/model/evidence.h"
#include "shadow/model/skip.h"

namespace clshadow {

struct Verdict {
  enum class Kind : uint8_t { matched, finding, inconclusive, skipped };

  Kind kind = Kind::matched;
  // For a finding. The fault is the likeliest in the evidence, or null if the kernel has none.
  Cause cause = Cause::unknown;
  const Fault* fault = nullptr;
  // For an inconclusive launch, and for a skipped one.
  Doubt doubt = Doubt::none;
  Skip skip = Skip::internal_error;
};

// A pure function of the evidence.
Verdict reach_verdict(const Evidence& evidence);

}  // namespace clshadow
