#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clshadow {

// What becomes of double quotes, on which drivers differ.
enum class Quotes : uint8_t {
  // They only group a word, unless a backslash precedes them. Intel's runtime does this.
  group,
  // The same, but `-DNAME="text"` defines a string.
  make_strings,
  // Not even a backslash keeps one. PoCL does this.
  vanish,
};

// The words of an OpenCL option string. `-D X` and `-I "a b"` become the single words `-DX` and
// `-Ia b`. A backslash keeps a space in the word.
std::vector<std::string> split_options(std::string_view options,
                                       Quotes quotes = Quotes::make_strings);

}  // namespace clshadow
