#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shadow/source/syntax.h"

namespace clshadow {

struct TestedMacro {
  std::string name;
  std::vector<Place> places;
};

// The macros that conditionals test, that the source does not define, and that are named as a
// compiler's are.
std::vector<TestedMacro> tested_macros(std::string_view source);

// The application's own lines from `first` to `last`, with any spliced headers left out.
std::vector<std::pair<uint32_t, std::string>> own_source_lines(std::string_view source,
                                                               uint32_t first, uint32_t last);

}  // namespace clshadow
