#pragma once

#include <string_view>

// The files in kernels/prelude/, embedded by the build.
namespace clshadow::prelude {

extern const std::string_view control;
extern const std::string_view local_probe;
extern const std::string_view noise;
extern const std::string_view slice;
extern const std::string_view turns;
extern const std::string_view value_probe;
extern const std::string_view work_items;

}  // namespace clshadow::prelude
