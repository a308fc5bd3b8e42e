#pragma once

#include <optional>
#include <string>

#include "shadow/capture/digest.h"

// Keys that are equal for launches that are alike in some way.
namespace clshadow {

// The same kernel of the same program, on the same device.
std::string kernel_key(const Launch& launch);
// The same range.
std::string shape_key(const Launch& launch);
// The same range, scalars and sizes of memory, which is what faults at the edges depend on.
std::string audit_key(const Launch& launch);
// The same in every byte, before and after. Nothing for a launch that is not worth remembering.
using ResultKey = std::optional<Digest>;
ResultKey result_key(const Capture& capture);

}  // namespace clshadow
