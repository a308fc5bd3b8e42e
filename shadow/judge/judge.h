#pragma once

#include "shadow/judge/judgement.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// Whether `candidate` is a result that a correct device could give, the shadow's being one. It
// measures how far each value moves on the shadow under what OpenCL permits, if it has to.
Judgement judge(const Subject& subject, const Memory& candidate, const Runner& runner,
                Effort effort = Effort::full);

}  // namespace clshadow
