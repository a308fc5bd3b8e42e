#pragma once

#include "shadow/judge/baseline.h"
#include "shadow/judge/judgement.h"
#include "shadow/judge/sample_source.h"

namespace clshadow {

// The judge's core, which needs no driver. It takes samples until they explain all of `differing`,
// the values of `candidate` that failed the quick test, or until more would not help.
Judgement explain_differences(const Baseline& baseline, const Memory& candidate, Mismatch differing,
                              SampleSource& samples, Effort effort = Effort::full);

}  // namespace clshadow
