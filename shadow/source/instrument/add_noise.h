#pragma once

#include "shadow/model/launch.h"
#include "shadow/source/instrument/error_bounds.h"
#include "shadow/source/parse/syntax.h"

namespace clshadow {

// The kernel with each floating-point operation erring as the control block says, and with its
// work-items in the order that it says.
Unit add_noise(const Syntax& expanded, const MathRules& rules);

}  // namespace clshadow
