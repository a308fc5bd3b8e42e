#pragma once

#include <optional>

#include "shadow/replay/subject.h"

namespace clshadow {

// The local size that the primary picks for a launch that gave none. It asks with the kernel
// itself where it can, because a GPU's choice depends on the registers that the kernel needs.
std::optional<Triple> probe_local_size(const Subject& subject, const Runner& runner);

}  // namespace clshadow
