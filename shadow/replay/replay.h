#pragma once

#include "shadow/replay/subject.h"

namespace clshadow {

RunResult run_reference(const Subject& subject, const Reference& reference, Drivers& drivers,
                        Seconds limit);

// Runs the launch on the subject's reference, or on the first other that takes it, which then
// becomes the reference. If none does, returns false and keeps the first refusal as the result.
bool replay(Subject& subject, Drivers& drivers, Seconds limit);

// The launch replayed in the other language version that its driver may default to, if the source
// tests the version.
std::optional<Subject> replay_in_other_version(const Subject& subject, const Runner& runner);

}  // namespace clshadow
