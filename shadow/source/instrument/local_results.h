#pragma once

#include <optional>

#include "shadow/model/launch.h"
#include "shadow/source/parse/syntax.h"

namespace clshadow {

// The launch with one more buffer for each of the kernel's __local variables and arguments, which
// gets what every group leaves in it. Nothing if there is none, or if they cannot all be copied.
std::optional<Launch> with_local_results(const Syntax& syntax, Launch launch);

}  // namespace clshadow
