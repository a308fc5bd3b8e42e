#include "shadow/diagnose/kernel/simulator_log.h"

#include <charconv>
#include <optional>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

std::optional<Cause> cause_of(std::string_view headline) {
  if (contains(headline, "data race at")) return Cause::data_race;
  if (headline.starts_with("Work-group divergence")) return Cause::barrier_divergence;
  if (headline.starts_with("Invalid read of size") || headline.starts_with("Invalid write of size"))
    return Cause::out_of_bounds;
  if (contains(headline, "is not aligned") || headline.starts_with("Unaligned address") ||
      headline.starts_with("Work-item finished without waiting"))
    return Cause::undefined_behavior;
  return std::nullopt;
}

// "At line 12 (column 3) of input.cl:"
void read_place(std::string_view line, SimulatorReport& report) {
  constexpr std::string_view kStart = "At line ";
  const size_t file = line.find(") of ");
  Place place;
  if (!line.starts_with(kStart) || file == std::string_view::npos || !line.ends_with(':') ||
      std::from_chars(line.data() + kStart.size(), line.end(), place.line).ec != std::errc())
    return;
  place.header = line.substr(file + 5, line.size() - file - 6);
  if (place.header == kMainFile) place.header.clear();
  report.places.push_back(std::move(place));
}

}  // namespace

SimulatorLog read_simulator_log(std::string_view text) {
  SimulatorLog log;
  SimulatorReport* open = nullptr;
  for (const std::string_view line : split(text, '\n')) {
    if (contains(line, "FATAL ERROR")) log.gave_up = true;
    if (line.empty()) continue;
    if (line[0] != '\t') {
      const auto cause = cause_of(line);
      open = cause ? &log.reports.emplace_back(SimulatorReport{
                         *cause, std::string(line.substr(0, line.find(" address 0x")))})
                   : nullptr;
    } else if (open) {
      read_place(trim(line), *open);
      if (const size_t item = line.find("Global(");
          item != std::string_view::npos && contains(line, "ntity:"))
        open->work_items.emplace_back(line.substr(item, line.find(" Group(", item) - item));
    }
  }
  return log;
}

}  // namespace clshadow
