#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shadow/source/parse/syntax.h"

namespace clshadow {

struct TestedMacro {
  std::string name;
  std::vector<Place> places;
};

// The macros that conditionals test, that the source does not define, and that are named as a
// compiler's are.
std::vector<TestedMacro> tested_macros(std::string_view source);

// Directives that define the macro if the compiler does not, and the other way round.
std::string flipped(const std::string& macro);

}  // namespace clshadow
