#pragma once

#include "shadow/source/spirv/debug_lines.h"
#include "shadow/source/spirv/needs.h"

namespace clshadow::spirv {

// A call of this says that what follows comes from a line. Its argument counts in `chains` from 1.
inline constexpr std::string_view kLineMarker = "clshadow_line";

struct PlainModule {
  std::string bytes;
  std::vector<LineChain> chains;
};

// One kernel of a module, for a translator that is older than the compiler and refuses a whole
// module for one thing that it does not know. Other kernels, hints and the declarations of
// extensions are left out, built-in vectors are loaded whole, and lines become calls of the marker.
// The kernel must need something of the part.
PlainModule plain_module(const Part& part);

}  // namespace clshadow::spirv
