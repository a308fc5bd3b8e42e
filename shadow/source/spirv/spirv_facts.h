#pragma once

#include "shadow/source/analyse/kernel_facts.h"

namespace clshadow {

// Nothing if the module has no such kernel. It gives no places.
std::optional<KernelFacts> read_spirv_facts(std::string_view binary, const std::string& kernel);

}  // namespace clshadow
