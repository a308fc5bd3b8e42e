#pragma once

#include <optional>
#include <string>

namespace clshadow {

// How far a built-in's result may be off, as an OpenCL C expression of the result `$r`, the
// arguments `$0`, `$1`, `$2`, and the type's epsilon `$e` and smallest normal number `$m`. Nothing
// if the result is exact.
std::optional<std::string> error_bound(const std::string& function, bool relaxed);

}  // namespace clshadow
