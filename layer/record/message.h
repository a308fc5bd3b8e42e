#pragma once

#include <string>

namespace clshadow {

// Writes one line to standard error, with no risk of SIGPIPE.
void print_message(const std::string& message);

}  // namespace clshadow
