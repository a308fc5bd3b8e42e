#pragma once

#include "shadow/replay/subject.h"

// For the commands that work on saved launches one at a time.
namespace clshadow {

// Works without a shadow too. The launch is not yet replayed.
Subject subject_of(Capture capture, const Runner& runner);
// Nothing if some driver took the launch, even if it then failed. Otherwise, why none did.
std::optional<std::string> replay_or_explain(Subject& subject, const Runner& runner);

}  // namespace clshadow
