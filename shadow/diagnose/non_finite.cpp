#include "shadow/diagnose/non_finite.h"

#include <algorithm>

#include "shadow/diagnose/citation.h"
#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/diagnose/wording.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

// All of the exponent's bits are set.
bool is_non_finite(const char* bytes, Scalar scalar) {
  const auto top = load<uint16_t>(bytes + scalar_size(scalar) - sizeof(uint16_t));
  const unsigned exponent = scalar == Scalar::f16   ? 0x7c00
                            : scalar == Scalar::f32 ? 0x7f80
                                                    : 0x7ff0;
  return (top & exponent) == exponent;
}

// The operation that the value's own work-item made comes first, then one in its group. Where the
// inputs had such values too, no other counts.
const Sighting* likeliest_origin(const EngineReport& report, const NonFiniteValues& values,
                                 const std::optional<Step>& writer) {
  const auto distance = [&](const Sighting& seen) {
    if (writer && seen.step.who == writer->who) return 0;
    return writer && std::ranges::count(seen.groups, writer->who.group) > 0 ? 1 : 2;
  };
  const Sighting* best = nullptr;
  for (const Sighting& seen : report.sightings)
    if (seen.kind == Sighting::Kind::non_finite && (!best || distance(seen) < distance(*best)))
      best = &seen;
  return best && (values.were_inputs_finite || distance(*best) < 2) ? best : nullptr;
}

std::optional<Fault> origin_of(const Subject& subject, const NonFiniteValues& values,
                               const EngineReport& report) {
  const std::optional<Step> writer = report.writers.empty() ? std::nullopt : report.writers[0];
  if (const Sighting* origin = likeliest_origin(report, values, writer))
    return fault_of(subject, *origin);
  const View& view = subject.comparison.views[values.view];
  // Storing a half rounds it, which the engine does not see as an operation.
  const bool may_be_stores = view.slot(values.first).scalar == Scalar::f16;
  if (!values.were_inputs_finite || (report.completed && !may_be_stores)) return std::nullopt;
  Fault fault{Cause::non_finite, "the launch makes a NaN or an infinity from finite inputs",
              "Check the range of the values that the kernel stores there."};
  if (!report.gap.empty()) fault.what += cat("; the line is not known, because ", report.gap);
  if (writer) {
    fault.places = writer->places;
    fault.work_item = global_id_of(writer->who, subject.launch().range);
  }
  return fault;
}

}  // namespace

std::optional<NonFiniteValues> non_finite_written_by(const Subject& subject) {
  if (!subject.capture.outcome.completed()) return std::nullopt;
  NonFiniteValues values;
  const Memory earlier = memory_before(subject.launch());
  const std::vector<View>& views = subject.comparison.views;
  for (size_t i = 0; i < views.size(); ++i) {
    const View& view = views[i];
    const char* before = view.bytes(earlier).data();
    const char* after = view.bytes(subject.primary_memory()).data();
    for (uint32_t number = 0; number < view.type.slots.size(); ++number) {
      const Slot& slot = view.type.slots[number];
      if (!is_floating(slot.scalar)) continue;
      for (uint64_t at = slot.offset; at + scalar_size(slot.scalar) <= view.size;
           at += view.type.size) {
        if (is_non_finite(before + at, slot.scalar)) {
          values.were_inputs_finite = false;
        } else if (is_non_finite(after + at, slot.scalar) && values.count++ == 0) {
          values.view = i;
          values.first = {at, number};
        }
      }
    }
  }
  return values.count > 0 ? std::optional(values) : std::nullopt;
}

std::optional<Finding> trace_non_finite(const Subject& subject, const NonFiniteValues& values,
                                        const Runner& runner) {
  const View& view = subject.comparison.views[values.view];
  const EngineReport report = runner.on_engine(
      subject,
      {.watched = {{view.allocation, view.offset + values.first.offset}}, .sees_non_finite = true});
  const std::optional<Fault> fault = origin_of(subject, values, report);
  if (!fault) return std::nullopt;
  const Launch& launch = subject.launch();
  Finding finding{.kernel = launch.kernel,
                  .launch = launch.number,
                  .cause = Cause::non_finite,
                  .headline = fault->what,
                  .work_item = fault->work_item,
                  .options = std::string(trim(launch.program->units[0].options)),
                  .range = launch.range,
                  .fix = fault->fix};
  add_citation(finding, cite(*subject.model, fault->places));
  finding.evidence = {cat("The application's device wrote ", counted(values.count, "such value"),
                          ". The first is ", view.path(values.first), " = ",
                          number_text(number_at(view, subject.primary_memory(), values.first),
                                      view.slot(values.first).scalar),
                          '.')};
  if (subject.capture.call) finding.calls = {*subject.capture.call};
  return finding;
}

}  // namespace clshadow
