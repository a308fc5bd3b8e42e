#pragma once

#include "shadow/model/launch.h"

namespace clshadow {

// OpenCL C for the end of the program, through which a host sets and gets the launch's variables.
// For allocation N it has `clshadow_set_N` and `clshadow_get_N`, which take one buffer.
std::string variable_kernels(const Launch& launch);

}  // namespace clshadow
