#include "shadow/diagnose/kernel/audit_kernel.h"

#include <algorithm>

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/model/text.h"
#include "shadow/source/instrument/slices.h"

namespace clshadow {
namespace {

constexpr size_t kMostWatched = 1 << 16;

std::vector<Writers::key_type> first_wrong_values(const Subject& subject) {
  std::vector<Writers::key_type> values;
  for (size_t view = 0; view < subject.wrong.by_view.size(); ++view)
    for (const Value& value : subject.wrong.by_view[view])
      if (values.size() < kMostWatched) values.emplace_back(view, value.offset);
  return values;
}

// The engine keeps one of several reads, which may be the writer's own. In the opposite order it
// keeps another.
EngineReport with_both_sides_of_races(const Subject& subject, EngineReport engine,
                                      const Runner& runner) {
  const auto lacks_other = [](const Sighting& seen) {
    return seen.kind == Sighting::Kind::race && !seen.other;
  };
  if (!engine.completed || std::ranges::none_of(engine.sightings, lacks_other)) return engine;
  for (const Sighting& again : runner.on_engine(subject, {.reversed = true}, &engine).sightings)
    for (Sighting& seen : engine.sightings) {
      if (!lacks_other(seen) || again.kind != seen.kind || again.site != seen.site || !again.other)
        continue;
      std::vector<uint64_t> groups = std::move(seen.groups);
      seen = again;
      seen.groups = std::move(groups);
    }
  return engine;
}

Audited run_engine(const Subject& subject, Symptom symptom, const Runner& runner) {
  const std::vector<Writers::key_type> values = first_wrong_values(subject);
  EngineOptions options{.wants_output = symptom >= Symptom::outputs_differ};
  for (const auto& [index, offset] : values) {
    const View& view = subject.comparison.views[index];
    options.watched.push_back({view.allocation, view.offset + offset});
  }
  Audited audited{.engine = with_both_sides_of_races(
                      subject, runner.on_engine(subject, std::move(options)), runner)};
  for (size_t i = 0; i < audited.engine.writers.size(); ++i)
    if (const std::optional<Step>& writer = audited.engine.writers[i])
      audited.writers.emplace(values[i], *writer);
  return audited;
}

// The engine's buffers are at other addresses than the shadow's.
bool is_made_of_addresses(const Subject& subject, const EngineReport& engine) {
  // The upper half of an address that is stored as two words may stay.
  return !subject.wrong.empty() && subject.model->facts().makes_numbers_of_pointers &&
         engine.completed && !engine.order_matters &&
         2 * subject.comparison.among(subject.wrong, engine.after, subject.shadow_memory())
                     .count() >=
             subject.wrong.count();
}

Doubt doubt_after(const Subject& subject, const EngineReport& engine) {
  if (is_made_of_addresses(subject, engine)) return Doubt::addresses;
  const bool is_width_untried = !subject.model->facts().sub_group_uses.empty() && !engine.completed;
  return is_width_untried ? Doubt::sub_group_width : Doubt::none;
}

// On the shadow, such a pointer need not crash: it may lead to the margin of a neighbour.
bool may_lack_memory(const Subject& subject, Symptom symptom, const EngineReport& engine) {
  return (subject.launch().lacks_memory || engine.left_recording) && subject.model->has_types() &&
         subject.model->facts().may_follow_pointers && !engine.completed &&
         engine.sightings.empty() &&
         (symptom == Symptom::outputs_differ || !subject.shadow.overruns.empty());
}

// Where the engine has not run it all, the margins of the shadow's buffers may still show one.
KernelResult overrun_on_shadow(const Subject& subject) {
  for (const Overrun& overrun : subject.shadow.overruns)
    for (const View& view : subject.comparison.views)
      if (view.allocation == overrun.allocation)
        return {{{Cause::out_of_bounds,
                  cat("the kernel writes to offset ",
                      overrun.offset - static_cast<int64_t>(view.offset), " of `", view.name,
                      "`, which has ", counted(view.size, "byte")),
                  "Check the index and its guard against the size, or make the buffer larger."}}};
  return {};
}

KernelResult run_experiments(const Subject& subject, const EngineReport& engine,
                             const Runner& runner) {
  KernelResult all{certain_faults(subject, engine)};
  const auto add = [&](const auto& experiment) {
    if (!all.faults.empty()) return;
    KernelResult result = experiment();
    all.faults = std::move(result.faults);
    if (all.gap.empty()) all.gap = std::move(result.gap);
  };
  // A fault that only some widths show is the kernel's assumption about the width.
  KernelResult width = vary_sub_group_width(subject, engine, runner);
  if (!width.faults.empty()) return width;
  all.gap = std::move(width.gap);
  if (!engine.completed) add([&] { return overrun_on_shadow(subject); });
  add([&] { return vary_order(subject, engine, runner); });
  add([&] { return vary_open_values(subject, engine, runner); });
  if (!subject.shadow.outcome.completed()) return all;
  add([&] { return examine_aliasing(subject, engine, runner); });
  add([&] { return vary_vendor_macros(subject, runner); });
  add([&] { return vary_local_size(subject, runner); });
  return all;
}

Coverage coverage_of(const Subject& subject, const Audited& audited, const std::string& other_gap) {
  const EngineReport& engine = audited.engine;
  Coverage coverage{engine.groups_covered, volume(with_groups(subject.launch().range).groups())};
  // Only groups that ran to their end have writers, unless one never ended.
  const bool knows_all_writers = !subject.wrong.empty() && !engine.never_ended &&
                                 coverage.groups > 0 && !subject.model->facts().has_atomics &&
                                 audited.writers.size() == subject.wrong.count();
  coverage.clears_kernel =
      other_gap.empty() && (coverage.groups == coverage.total || knows_all_writers);
  coverage.gap = engine.gap.empty() ? other_gap : engine.gap;
  return coverage;
}

std::string coverage_text(const Coverage& coverage, bool has_faults) {
  const std::string reason = coverage.gap.empty() ? "" : ", because " + coverage.gap;
  if (coverage.groups == 0 && !has_faults) return cat("The kernel was not audited", reason, '.');
  const std::string groups = cat(coverage.groups, " of ", counted(coverage.total, "work-group"));
  if (has_faults) return cat("The engine checked ", groups, " to the end.");
  if (coverage.groups < coverage.total)
    return cat("The engine found no fault in ", groups, ". It left the rest out", reason, '.');
  return cat("The engine checked every access in ", groups, " and found no fault",
             reason.empty() ? "" : ", but the audit is not whole", reason, '.');
}

}  // namespace

Audited audit_kernel(const Subject& subject, Symptom symptom, const Runner& runner,
                     const std::optional<EngineReport>& clean_run) {
  KernelResult in_source = examine_source(subject);
  // What such a kernel does is up to each driver, so running it shows nothing.
  if (std::ranges::count(in_source.faults, Cause::local_in_called_kernel, &Fault::cause) > 0)
    return {{std::move(in_source.faults), coverage_of(subject, {}, "")}};
  Audited audited =
      clean_run ? Audited{.engine = *clean_run} : run_engine(subject, symptom, runner);
  if (may_lack_memory(subject, symptom, audited.engine))
    return {{.coverage = coverage_of(subject, audited, ""), .may_lack_memory = true}};
  KernelResult found = run_experiments(subject, audited.engine, runner);
  if (!runner.has_time() && found.gap.empty()) found.gap = "the time for diagnosis ran out";
  KernelAudit& audit = audited.audit;
  audit.faults = std::move(found.faults);
  audit.faults.insert(audit.faults.end(), in_source.faults.begin(), in_source.faults.end());
  audit.coverage = coverage_of(subject, audited, found.gap);
  if (symptom == Symptom::outputs_differ) audit.doubt = doubt_after(subject, audited.engine);
  if (!subject.model->has_types())
    audit.facts.push_back(cat("The source could not be analysed (", subject.model->problem(),
                              "), so memory was compared without the kernel's types."));
  if (audit.faults.empty() || audit.coverage.groups > 0)
    audit.facts.push_back(coverage_text(audit.coverage, !audit.faults.empty()));
  return audited;
}

}  // namespace clshadow
