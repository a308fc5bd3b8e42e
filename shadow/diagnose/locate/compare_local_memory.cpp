// Records one failing group's __local memory at each barrier, on both devices.

#include <algorithm>
#include <cmath>

#include "shadow/compare/describe_mismatch.h"
#include "shadow/diagnose/locate/probe_pair.h"
#include "shadow/diagnose/wording.h"
#include "shadow/model/text.h"
#include "shadow/source/instrument/probes.h"

namespace clshadow {
namespace {

constexpr uint64_t kWindow = 16;

Facts find_overlaps(const LocalProbe& probe, const ProbeOutputs& outputs) {
  Facts overlaps;
  const auto shared_bytes = [&](const std::vector<uint32_t>& words, size_t a, size_t b) {
    const auto end = [&](size_t i) {
      return static_cast<int64_t>(words[1 + i] + probe.variables[i].bytes);
    };
    return std::min(end(a), end(b)) - std::max<int64_t>(words[1 + a], words[1 + b]);
  };
  for (size_t later = 1; later < probe.variables.size(); ++later)
    for (size_t earlier = 0; earlier < later; ++earlier)
      if (const int64_t bytes = shared_bytes(outputs.primary, earlier, later);
          bytes > 0 && shared_bytes(outputs.shadow, earlier, later) <= 0)
        overlaps.push_back(cat("On the application's device `", probe.variables[later].name,
                               "` overlaps `", probe.variables[earlier].name, "` by ",
                               counted(static_cast<uint64_t>(bytes), "byte"), '.'));
  return overlaps;
}

std::optional<LocalDifference> first_difference(const View& view, const Memory& primary,
                                                const Memory& shadow) {
  const Values values =
      differing_values(view, view.bytes(primary), view.bytes(shadow), {.ulps = 4});
  if (values.empty()) return std::nullopt;
  // The typical size, not the largest: unwritten slots hold a huge number.
  std::vector<double> sizes;
  for (const Value& value : values)
    if (const double size = std::abs(number_at(view, shadow, value)); std::isfinite(size))
      sizes.push_back(size);
  std::ranges::sort(sizes);
  const double scale = sizes.size() > 2 ? sizes[sizes.size() / 2] : 0;
  const auto clear = std::ranges::find_if(values, [&](const Value& value) {
    return differ_clearly(number_at(view, primary, value), number_at(view, shadow, value),
                          view.slot(value).scalar, scale);
  });
  if (clear == values.end()) return std::nullopt;

  LocalDifference difference{view.name, clear->offset / view.type.size};
  const uint64_t first = difference.index - difference.index % kWindow;
  for (uint64_t i = first; i < std::min(first + kWindow, view.size / view.type.size); ++i)
    difference.window.push_back(describe_value(
        view, {i * view.type.size + view.slot(*clear).offset, clear->slot}, primary, shadow));
  return difference;
}

Memory record_at(const std::vector<uint32_t>& words, size_t start, uint64_t count) {
  return {Blob(nullptr,
               {reinterpret_cast<const char*>(&words[start + 1]), (count - 1) * sizeof(uint32_t)},
               {})};
}

// The probe reports a line without its file.
std::vector<Place> barriers_at(const Syntax& syntax, uint32_t line) {
  std::vector<Place> places;
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    if (is_barrier(node) && node.place.line == line) places.push_back(node.place);
  });
  if (places.empty() && line == syntax.last_line)
    places.push_back({line, syntax.kernel().place.header});
  return places;
}

Probed compare_visits(const Syntax& syntax, const LocalProbe& probe, const ProbeOutputs& outputs,
                      const Triple& group, uint32_t dimensions) {
  const size_t header = 1 + probe.variables.size();
  const auto visits = std::min<uint64_t>(
      {outputs.primary[0], outputs.shadow[0], (probe.output_words - header) / probe.record_words});
  std::map<uint32_t, uint32_t> visits_by_line;
  for (uint64_t visit = 0; visit < visits; ++visit) {
    const size_t start = header + visit * probe.record_words;
    const uint32_t line = outputs.shadow[start];
    const uint32_t count = ++visits_by_line[line];
    View view;
    for (const WatchedLocal& variable : probe.variables) {
      view = {.name = variable.name,
              .offset = view.offset + view.size,
              .size = variable.bytes,
              .type = variable.element};
      std::optional<LocalDifference> difference =
          first_difference(view, record_at(outputs.primary, start, probe.record_words),
                           record_at(outputs.shadow, start, probe.record_words));
      if (!difference) continue;
      difference->barrier_line = line;
      difference->visit = count;
      difference->group = group;
      return {.places = barriers_at(syntax, line), .local_difference = std::move(difference)};
    }
  }
  if (visits == 0) return {};
  return {.facts = {cat("The local memory of group ", coordinates(group, dimensions),
                        " shows no clear difference in its first ",
                        counted(visits, "barrier visit"), '.')}};
}

}  // namespace

Probed compare_local_memory(const Subject& subject, const Triple& group, bool is_steady,
                            const Runner& runner) {
  const Range& range = subject.launch().range;
  const Syntax* syntax =
      range.local_size == LocalSize::unknown ? nullptr : subject.model->probeable();
  if (!syntax) return {};
  const LocalProbe probe = local_memory_probe(*syntax, subject.launch(), group);
  if (probe.variables.empty()) return {};
  const ProbeOutputs outputs =
      run_probe(subject, probe.unit, probe.output_words, "Local memory", is_steady, runner);
  if (outputs.shadow.empty()) return {.facts = outputs.facts};
  // The order of atomics shows in local memory on correct devices too.
  Probed found = subject.model->facts().atomics_show_order
                     ? Probed{}
                     : compare_visits(*syntax, probe, outputs, group, range.dimensions);
  found.symptoms = find_overlaps(probe, outputs);
  return found;
}

}  // namespace clshadow
