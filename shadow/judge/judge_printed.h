#pragma once

#include "shadow/replay/subject.h"

namespace clshadow {

// The lines of `candidate` and of the shadow's run that no valid variation makes the same.
std::vector<PrintedDifference> judge_printed(const Subject& subject, const std::string& candidate,
                                             const Runner& runner);
// Whether two runs printed the same, apart from the last digits.
bool print_alike(const Subject& subject, const std::string& a, const std::string& b);

}  // namespace clshadow
