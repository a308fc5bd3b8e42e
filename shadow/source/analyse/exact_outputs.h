#pragma once

#include <vector>

#include "shadow/source/parse/syntax.h"

namespace clshadow {

// For each parameter of the kernel, whether its memory gets floats that every device must compute
// to the same bits: nothing that rounds reaches it, or the result of an exact built-in does.
//
// The analysis ignores the order of statements. A wrong yes costs only a measurement, and a wrong
// no lets a difference of a few ULP pass.
std::vector<bool> exact_outputs(const Syntax& syntax);

}  // namespace clshadow
