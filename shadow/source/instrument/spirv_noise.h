#pragma once

#include <string_view>

#include "shadow/source/instrument/error_bounds.h"

namespace clshadow {

// What add_noise does for source: the kernel's inexact operations err as the control block says.
// Takes and gives Program::spirv. Nothing for modules with 32-bit pointers.
std::optional<std::string> add_spirv_noise(std::string_view modules, const std::string& kernel,
                                           const MathRules& rules);

}  // namespace clshadow
