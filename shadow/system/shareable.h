#pragma once

#include <string_view>

#include "shadow/model/blob.h"

namespace clshadow {

// A copy of the bytes. A large one is in shared memory, so that it reaches another process without
// being copied again.
Blob shareable(std::string_view bytes);

}  // namespace clshadow
