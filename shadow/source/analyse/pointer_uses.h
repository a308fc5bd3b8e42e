#pragma once

#include "shadow/source/parse/syntax.h"

namespace clshadow {

// What some run of the kernel might do with the memory behind an argument. A "no" is certain.
struct PointerUse {
  bool may_read = true;
  bool may_write = true;
};

// Follows a pointer or an image through the variables and functions that it is passed to.
PointerUse use_of(const Syntax& syntax, const Node& parameter);

}  // namespace clshadow
