#include "shadow/source/parse/source_lines.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "shadow/model/launch.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

// What follows `#line`, or the `#` of a preprocessor's own marker. It starts with a digit.
std::optional<std::string_view> line_directive(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trim(line.substr(1));
  if (line.starts_with("line")) line = trim(line.substr(4));
  return !line.empty() && line[0] >= '0' && line[0] <= '9' ? std::optional(line) : std::nullopt;
}

}  // namespace

std::vector<std::string_view> identifiers_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* at = text.begin();
       (at = std::find_if(at, text.end(), is_identifier_char)) != text.end();) {
    const auto* end = std::find_if_not(at, text.end(), is_identifier_char);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

void each_line(std::string_view source,
               const std::function<void(const Place&, std::string_view)>& visit) {
  Place place{.line = 1};
  for (const std::string_view line : split(source, '\n')) {
    const std::optional<std::string_view> operand = line_directive(line);
    if (!operand) {
      visit(place, line);
      ++place.line;
      continue;
    }
    std::from_chars(operand->begin(), operand->end(), place.line);
    if (const size_t quote = operand->find('"'); quote != operand->rfind('"'))
      place.header = replace_all(
          std::string(operand->substr(quote + 1, operand->rfind('"') - quote - 1)), "\\\\", "\\");
    if (place.header == kMainFile) place.header.clear();
  }
}

std::vector<std::pair<uint32_t, std::string>> own_source_lines(std::string_view source,
                                                               uint32_t first, uint32_t last) {
  std::map<uint32_t, std::string> lines;
  each_line(source, [&](const Place& place, std::string_view line) {
    if (place.header.empty() && place.line >= first && place.line <= last)
      lines[place.line] = line.substr(0, line.find('\r'));
  });
  return {lines.begin(), lines.end()};
}

}  // namespace clshadow
