#include "shadow/report/shell_word.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/report/text_view.h"

namespace clshadow {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) { return is_identifier_char(c) || contains("./-+", {&c, 1}); };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  if (printable(text) == text)
    return cat('\'', replace_all(std::string(text), "'", R"('\'')"), '\'');
  // Messages do not carry control characters, so the shell has to make them.
  std::string format;
  for (const unsigned char byte : text) {
    if (is_identifier_char(static_cast<char>(byte)) || byte == '/')
      format += static_cast<char>(byte);
    else
      format += cat('\\', byte >> 6, (byte >> 3) & 7, byte & 7);
  }
  return cat("\"$(printf '", format, "')\"");
}

}  // namespace clshadow
