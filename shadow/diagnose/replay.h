#pragma once

#include "shadow/diagnose/subject.h"

namespace clshadow {

RunResult run_reference(const Subject& subject, const Reference& reference, Drivers& drivers,
                        Seconds limit);

// Runs the launch on the subject's reference, or on the first other that takes it, which then
// becomes the reference. If none does, returns false and keeps the first refusal as the result.
bool replay(Subject& subject, Drivers& drivers, Seconds limit);

}  // namespace clshadow
