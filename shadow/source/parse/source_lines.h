#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "shadow/source/parse/syntax.h"

namespace clshadow {

// Numbers count too.
std::vector<std::string_view> identifiers_in(std::string_view text);

// Follows #line directives, and shows every other line to `visit`.
void each_line(std::string_view source,
               const std::function<void(const Place&, std::string_view)>& visit);

// The application's own lines from `first` to `last`, with any spliced headers left out.
std::vector<std::pair<uint32_t, std::string>> own_source_lines(std::string_view source,
                                                               uint32_t first, uint32_t last);

}  // namespace clshadow
