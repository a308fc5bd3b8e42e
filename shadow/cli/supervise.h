#pragma once

#include <string>
#include <vector>

#include "shadow/system/environment.h"

namespace clshadow {

// Runs the command with our descriptors, passes signals on to it, and waits for it and then for the
// checkers of its whole tree. Returns its status as a shell would.
int supervise(const std::vector<std::string>& command, const Environment& environment);

}  // namespace clshadow
