#pragma once

#include <string_view>
#include <vector>

namespace clshadow {

// Takes apart Program::spirv, which has one module for each unit, one behind another. Only the
// first has specialisation constants set.
std::vector<std::string_view> spirv_modules(std::string_view all);

}  // namespace clshadow
