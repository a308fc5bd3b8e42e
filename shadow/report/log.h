#pragma once

#include <string_view>

// Messages on standard error, each after "clshadow: " and its level.
namespace clshadow {

void log_info(std::string_view text);
void log_warning(std::string_view text);
void log_error(std::string_view text);

}  // namespace clshadow
