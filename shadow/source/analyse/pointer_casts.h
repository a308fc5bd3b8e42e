#pragma once

#include "shadow/source/parse/syntax.h"

namespace clshadow {

// The element type that a kernel uses for a pointer parameter's memory. That is the declared one,
// unless the kernel only ever reaches the memory through casts that agree on another.
ElementType element_as_used(const Syntax& syntax, const Node& parameter);

bool reaches_atomics(const Syntax& syntax, const Node& parameter);

}  // namespace clshadow
