#pragma once

#include "shadow/model/launch.h"
#include "shadow/source/parse/syntax.h"

namespace clshadow {

struct Breakpoint {
  Unit unit;
  Place place;
};

// Makes one work-item trap, each time that it comes to the statement that holds a place. If no
// statement does, it traps at the kernel's start. Lines keep their numbers.
Breakpoint with_breakpoint(const Syntax& syntax, const Place& place, const Triple& global_id);

}  // namespace clshadow
