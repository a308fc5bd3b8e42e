#pragma once

#include "shadow/source/parse/syntax.h"

namespace clshadow {

// Whether two macro-free trees hold the same kernel, whatever else their programs hold.
bool is_same_kernel(const Syntax& a, const Syntax& b);

}  // namespace clshadow
