#include "shadow/source/parse/source_lines.h"

#include <charconv>
#include <map>

#include "shadow/model/launch.h"
#include "shadow/model/text.h"

namespace clshadow {

void each_line(std::string_view source,
               const std::function<void(const Place&, std::string_view)>& visit) {
  Place place{.line = 1};
  for (const std::string_view line : split(source, '\n')) {
    const size_t quote = line.find('"');
    if (!line.starts_with("#line ")) {
      visit(place, line);
      ++place.line;
    } else if (std::from_chars(line.data() + 6, line.end(), place.line).ec == std::errc() &&
               quote != std::string_view::npos) {
      place.header = line.substr(quote + 1, line.rfind('"') - quote - 1);
      if (place.header == kMainFile) place.header.clear();
    }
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
