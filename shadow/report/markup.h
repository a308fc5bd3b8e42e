#pragma once

#include <string>
#include <string_view>

namespace clshadow {

// Valid UTF-8 with no control character but the newline.
std::string plain_text(std::string_view text);
// The same, for the content or a quoted attribute of an HTML or XML element.
std::string escaped(std::string_view text);
// `<name attributes>content</name>`. Both are markup already.
std::string element(std::string_view name, std::string_view content,
                    std::string_view attributes = "");

}  // namespace clshadow
