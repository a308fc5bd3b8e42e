// Records one failing group's __local memory at each barrier, on both devices.

#include <algorithm>
#include <cmath>

#include "shadow/compare/describe_mismatch.h"
#include "shadow/diagnose/locate/probe_pair.h"
#include "shadow/model/text.h"
#include "shadow/source/instrument/probes.h"

namespace clshadow {
namespace {

constexpr uint64_t kWindow = 16;

void find_overlaps(Inquiry& inquiry, const LocalProbe& probe, const ProbeOutputs& outputs) {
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
        inquiry.evidence.driver_symptoms.push_back(
            cat("On the application's device `", probe.variables[later].name, "` overlaps `",
                probe.variables[earlier].name, "` by ",
                counted(static_cast<uint64_t>(bytes), "byte"), '.'));
}

std::optional<LocalDifference> first_difference(const View& view, const Memory& primary,
                                                const Memory& shadow) {
  const Values values =
      differing_values(view, view.bytes(primary), view.bytes(shadow), {.ulps = 4});
  if (values.empty()) return std::nullopt;
  // The typical size, not the largest: unwritten slots hold a huge number.
  std::vector<Number> sizes;
  for (const Value& value : values)
    if (const Number size = std::abs(number_at(view, shadow, value)); std::isfinite(size))
      sizes.push_back(size);
  std::ranges::sort(sizes);
  const Number scale = sizes.size() > 2 ? sizes[sizes.size() / 2] : 0;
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
bool is_own_line(const Syntax& syntax, uint32_t line) {
  bool found = line == syntax.last_line && syntax.kernel().place.header.empty();
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    found = found || (is_barrier(node) && node.place == Place{.line = line});
  });
  return found;
}

void compare_visits(Inquiry& inquiry, const Syntax& syntax, const LocalProbe& probe,
                    const ProbeOutputs& outputs, const Triple& group) {
  Evidence& evidence = inquiry.evidence;
  const std::string of_group =
      cat("group ", coordinates(group, inquiry.subject.launch().range.dimensions));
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
      evidence.local_difference =
          first_difference(view, record_at(outputs.primary, start, probe.record_words),
                           record_at(outputs.shadow, start, probe.record_words));
      if (!evidence.local_difference) continue;
      evidence.local_difference->barrier_line = line;
      evidence.local_difference->visit = count;
      evidence.local_difference->group = group;
      if (is_own_line(syntax, line)) evidence.driver_lines.push_back(line);
      return;
    }
  }
  if (visits > 0)
    evidence.facts.push_back(cat("The local memory of ", of_group, " agrees at ",
                                 counted(visits, "barrier visit"), '.'));
}

}  // namespace

void compare_local_memory(Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  const Syntax* syntax = subject.launch().range.local_size == LocalSize::unknown
                             ? nullptr
                             : subject.model->probeable();
  if (!syntax) return;
  const std::optional<WorkGroups>& groups = inquiry.evidence.work_groups;
  const Triple group = groups ? groups->ids.at(0) : Triple{};
  const LocalProbe probe = local_memory_probe(*syntax, subject.launch(), group);
  if (probe.variables.empty()) return;
  const auto outputs = run_probe(inquiry, probe.unit, probe.output_words, "Local memory");
  if (!outputs) return;
  find_overlaps(inquiry, probe, *outputs);
  // The order of atomics shows in local memory on correct devices too.
  if (!subject.model->facts().atomics_show_order)
    compare_visits(inquiry, *syntax, probe, *outputs, group);
}

}  // namespace clshadow
