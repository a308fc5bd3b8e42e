#include "shadow/diagnose/citation.h"

#include <algorithm>

#include "shadow/source/parse/source_lines.h"

namespace clshadow {
namespace {

constexpr size_t kMostCited = 4;
constexpr size_t kLongestLine = 400;

std::vector<SourceLine> excerpt_of(const Syntax& syntax, const std::vector<uint32_t>& lines) {
  constexpr uint32_t kMargin = 2;
  std::map<uint32_t, std::string> kept;
  for (const uint32_t line : lines)
    for (auto& [number, text] :
         own_source_lines(syntax.source, std::max(line, kMargin) - kMargin, line + kMargin))
      kept[number] = text.substr(0, kLongestLine);
  std::vector<SourceLine> excerpt;
  excerpt.reserve(kept.size());
  for (auto& [number, text] : kept) excerpt.push_back({number, std::move(text)});
  return excerpt;
}

// The passage is the function that holds the place, or the lines near a place outside any.
Location location_of(const Syntax& syntax, const Place& place) {
  constexpr size_t kNear = 6;
  struct Line {
    Place place;
    std::string_view text;
  };
  std::vector<Line> lines;
  each_line(syntax.source, [&](const Place& at, std::string_view text) {
    lines.push_back({at, text});
  });
  const auto function_of = [&](const Line& line) {
    const auto start = static_cast<size_t>(line.text.data() - syntax.source.data());
    return std::ranges::find_if(syntax.functions, [&](const Node& function) {
      return function.begin <= start + line.text.size() && start < function.end;
    });
  };
  // A #line directive can give one number to two lines. One in the kernel's reach comes first.
  auto found = lines.end();
  for (auto line = lines.begin(); line != lines.end(); ++line)
    if (line->place == place &&
        (found == lines.end() || function_of(*line) != syntax.functions.end()))
      found = line;
  if (found == lines.end()) return {place.header, place.line};

  const auto function = function_of(*found);
  const auto belongs = [&](auto line) {
    return line->place == Place{static_cast<uint32_t>(place.line + (line - found)), place.header} &&
           (function == syntax.functions.end() ? std::abs(line - found) <= ptrdiff_t{kNear}
                                               : function_of(*line) == function);
  };
  auto first = found;
  while (first != lines.begin() && belongs(first - 1)) --first;
  Location location{
      place.header,
      place.line,
      std::string(found->text.substr(0, std::min(found->text.find('\r'), kLongestLine))),
      {},
      first->place.line};
  for (auto line = first; line != lines.end() && belongs(line); ++line)
    location.passage.emplace_back(line->text);
  return location;
}

}  // namespace

Citation cite(const KernelModel& model, const std::vector<Place>& places) {
  Citation citation;
  std::vector<Place> cited;
  const Syntax* syntax = model.syntax();
  // SPIR-V comes with no source, so the file of the first place stands for that.
  const std::string own_file =
      model.portable()->spirv.empty() || places.empty() ? "" : places[0].header;
  for (const Place& place : places) {
    const bool is_own = place.header == own_file;
    const size_t alike = is_own ? citation.lines.size() : cited.size() - citation.lines.size();
    if (place.line == 0 || alike == kMostCited || std::ranges::count(cited, place) > 0) continue;
    cited.push_back(place);
    if (is_own) citation.lines.push_back(place.line);
    citation.locations.push_back(syntax ? location_of(*syntax, place)
                                        : Location{place.header, place.line});
  }
  if (syntax) citation.excerpt = excerpt_of(*syntax, citation.lines);
  return citation;
}

}  // namespace clshadow
