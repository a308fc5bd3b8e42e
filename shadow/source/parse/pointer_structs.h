#pragma once

#include <string_view>

#include "shadow/model/launch.h"

// OpenCL C 2.0 lets a kernel take a struct with pointers in it, but clang allows that only from
// version 17 on. Such a parameter is passed as bytes, and copied to a variable of its own name.
namespace clshadow {

// In front of the name of such a parameter.
inline constexpr std::string_view kPassedAsBytes = "clshadow_bytes_of_";

// Every line keeps its number.
Unit with_pointer_structs_as_bytes(Unit unit, const Device& device);

}  // namespace clshadow
