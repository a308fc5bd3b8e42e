#pragma once

#include <string>
#include <vector>

#include "shadow/system/environment.h"

namespace clshadow {

// What a short-lived program writes to standard output before it ends or is stopped for hanging.
std::string output_of(std::vector<std::string> arguments, Environment environment, int input = -1);

}  // namespace clshadow
