#include "shadow/report/markup.h"

#include <bit>

#include "shadow/model/text.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

// The length of the UTF-8 character that starts the text; 0 if XML would not take it.
size_t character_length(std::string_view text) {
  constexpr std::array<char32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const bool is_reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
  return code < kSmallest.at(length) || code > 0x10ffff || is_reserved ? 0 : length;
}

}  // namespace

std::string plain_text(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const size_t length = character_length(text);
    valid += length == 0 ? "\ufffd" : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return printable(valid);
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : plain_text(text)) {
    switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += c;
    }
  }
  return safe;
}

std::string element(std::string_view name, std::string_view content, std::string_view attributes) {
  return cat('<', name, attributes.empty() ? "" : " ", attributes, '>', content, "</", name, '>');
}

}  // namespace clshadow
