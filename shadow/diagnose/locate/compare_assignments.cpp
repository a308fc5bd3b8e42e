// Records each value that one failing work-item assigns, on both devices, to find the first
// statement that goes wrong.

#include <algorithm>
#include <cmath>

#include "shadow/diagnose/locate/probe_pair.h"
#include "shadow/diagnose/wording.h"
#include "shadow/model/text.h"
#include "shadow/source/instrument/probes.h"
#include "shadow/source/instrument/slices.h"

namespace clshadow {
namespace {

// The writer of the first wrong value.
std::optional<WorkItem> failing_item(const Subject& subject, const Writers& writers) {
  for (const Step* writer : writers_in_order(subject, writers))
    if (writer->who.item != kWholeGroup) return writer->who;
  if (volume(subject.launch().range.global) == 1) return WorkItem{};
  return std::nullopt;
}

Number recorded(const std::vector<uint32_t>& words, size_t start, Scalar scalar) {
  return number_at(reinterpret_cast<const char*>(&words[start + 1]), {.scalar = scalar});
}

}  // namespace

Probed compare_assignments(const Subject& subject, const Writers& writers, const Runner& runner) {
  const std::optional<WorkItem> who = failing_item(subject, writers);
  const Syntax* syntax =
      who && !subject.model->facts().atomics_show_order ? subject.model->probeable() : nullptr;
  if (!who || !syntax) return {};
  const Range range = with_groups(subject.launch().range);
  Triple id = group_at(who->item, range.local);
  for (size_t d = 0; d < 3; ++d)
    id[d] += range.offset[d] + group_at(who->group, range.groups())[d] * range.local[d];
  const ValueProbe probe = value_probe(*syntax, id);
  const ProbeOutputs outputs = run_probe(subject, probe.unit, probe.output_words,
                                         "The values inside the kernel", true, runner);
  if (outputs.shadow.empty()) return {.facts = outputs.facts};
  const uint64_t count = std::min<uint64_t>(outputs.shadow[0], probe.output_words / 3);
  std::vector<uint32_t> times(probe.sites.size());
  // A difference of large numbers keeps their rounding errors.
  std::array<double, 4> recent{};
  for (size_t i = 0; i < count && outputs.shadow[1 + 3 * i] < times.size(); ++i) {
    const size_t start = 1 + 3 * i;
    const uint32_t index = outputs.shadow[start];
    const ValueProbe::Assignment& site = probe.sites[index];
    const std::string where =
        cat(site.place.text(), ++times[index] > 1 ? cat(", pass ", times[index]) : "");
    const Number primary = recorded(outputs.primary, start, site.scalar);
    const Number shadow = recorded(outputs.shadow, start, site.scalar);
    std::string symptom;
    if (i >= outputs.primary[0])
      symptom = cat("ends early on the application's device, after ", counted(i, "assignment"),
                    ": only the shadow goes on to set `", site.text, "` at ", where);
    else if (outputs.primary[start] != index)
      symptom =
          cat("takes another path on the application's device: only the shadow goes on to set `",
              site.text, "` at ", where);
    else if (differ_clearly(primary, shadow, site.scalar, std::ranges::max(recent)))
      symptom = cat("first goes wrong at ", where, ": `", site.text, "` is ",
                    number_text(primary, site.scalar), " on the application's device and ",
                    number_text(shadow, site.scalar), " on the shadow");
    if (is_floating(site.scalar) && std::isfinite(shadow))
      recent.at(i % recent.size()) = std::abs(shadow);
    if (symptom.empty()) continue;
    return {{cat("Inside the kernel, ", name_of(*who, subject.launch().range), ' ', symptom, '.')},
            {site.place}};
  }
  return {};
}

}  // namespace clshadow
