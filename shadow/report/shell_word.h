#pragma once

#include <string>
#include <string_view>

namespace clshadow {

// The text as one word of a command that the reader is meant to paste into a POSIX shell.
std::string shell_word(std::string_view text);

}  // namespace clshadow
