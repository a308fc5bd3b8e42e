#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clshadow {

// The words of an OpenCL option string. `-D X` and `-I "a b"` become the single words `-DX` and
// `-Ia b`. A backslash keeps a quote or a space in the word.
std::vector<std::string> split_options(std::string_view options);

}  // namespace clshadow
