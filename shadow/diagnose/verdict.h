#pragma once

#include "shadow/diagnose/evidence.h"
#include "shadow/model/skip.h"

namespace clshadow {

struct Verdict {
  enum class Kind : uint8_t { matched, finding, inconclusive, skipped };
  Kind kind = Kind::skipped;
  // For a finding. The fault is the likeliest in the evidence, or null if the kernel has none.
  Cause cause = Cause::unknown;
  const Fault* fault = nullptr;
  // For an inconclusive launch, and for a skipped one.
  Doubt doubt = Doubt::none;
  Skip skip = Skip::internal_error;
  // For a launch that matched: it was compared only in part.
  bool is_partial = false;
};

// A pure function of the evidence, and the only place that can call a launch matched.
Verdict reach_verdict(const Evidence& evidence);

}  // namespace clshadow
