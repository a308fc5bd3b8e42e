#include "shadow/replay/subject.h"

#include <algorithm>

#include "shadow/replay/pointer_readings.h"
#include "shadow/source/instrument/probes.h"
#include "shadow/system/shareable.h"

namespace clshadow {

Launch Subject::with(SharedProgram program) const {
  Launch changed = launch();
  changed.program = std::move(program);
  return changed;
}

Launch Subject::in_groups(SharedProgram program) const {
  Launch changed = with(std::move(program));
  changed.range = with_groups(changed.range);
  return changed;
}

Subject Subject::detached() const {
  Subject copy = *this;
  for (Allocation& allocation : copy.capture.launch.allocations)
    allocation.before = shareable(allocation.before);
  // The three states of an allocation are often the same bytes, and can share them.
  const auto detach = [&](Memory& memory) {
    for (size_t i = 0; i < memory.size(); ++i) {
      if (memory[i] == launch().allocations[i].before)
        memory[i] = copy.launch().allocations[i].before;
      else if (&memory != &copy.capture.outcome.after && i < primary_memory().size() &&
               memory[i] == primary_memory()[i])
        memory[i] = copy.primary_memory()[i];
      else
        memory[i] = memory[i].hashes().empty() ? memory[i].detached() : shareable(memory[i]);
    }
  };
  detach(copy.capture.outcome.after);
  detach(copy.shadow.outcome.after);
  return copy;
}

RunResult Runner::run(Executor* executor, const Subject& subject, Launch launch,
                      const ControlHeader* control) const {
  if (!executor || !launch.program) return {.outcome = {.status = Outcome::Status::unavailable}};
  if (!has_time())
    return {.outcome = {.status = Outcome::Status::timed_out, .detail = "no time was left"}};
  const Seconds limit = std::min({std::max(Seconds(12), 50 * subject.shadow.time), settings.timeout,
                                  time_left() + Seconds(1)});
  if (subject.in_turns)
    launch.program = with_prelude(*launch.program, turns_prelude(with_groups(launch.range)));
  return executor->run(
      {std::move(launch), {}, std::string(control ? bytes_of(*control) : ""), subject.in_turns},
      limit);
}

RunResult Runner::on_shadow(const Subject& subject, Launch launch,
                            const ControlHeader* control) const {
  return run(drivers.open(subject.reference.driver), subject, std::move(launch), control);
}

RunResult Runner::on_primary(const Subject& subject, Launch launch) const {
  return run(drivers.primary(*subject.launch().primary), subject, std::move(launch));
}

EngineReport Runner::on_engine(const Subject& subject, EngineOptions options,
                               const EngineReport* earlier) const {
  constexpr Seconds kLeastPatience{10};
  Executor* reference = drivers.open(subject.reference.driver);
  if (!reference) return {.gap = "the shadow is not available"};
  if (!has_time()) return {.gap = "the time for diagnosis ran out"};
  // The other experiments need some time too.
  const bool is_brief = options.budget > 0;
  if (!is_brief) options.budget = std::min(settings.audit_time, time_left() * 3 / 4).count();
  options.patience =
      is_brief ? 1 + options.budget
      : earlier
          ? 1 + 10 * earlier->seconds
          : std::max(std::min(kLeastPatience, settings.timeout), 200 * subject.shadow.time).count();
  return run_under_best_reading(subject,
                                {subject.in_groups(subject.reference.program),
                                 reference->device()->extensions, std::move(options)},
                                [&](const EngineJob& job) {
                                  return drivers.engine().run(
                                      job, std::max(settings.timeout, kLeastPatience), progress);
                                });
}

Launch with_output(Launch launch, uint64_t words) {
  return with_buffer(std::move(launch), words * sizeof(uint32_t));
}

std::vector<uint32_t> output_words(const Outcome& outcome) {
  if (!outcome.completed()) return {};
  std::vector<uint32_t> words(outcome.after.back().size() / sizeof(uint32_t));
  std::memcpy(words.data(), outcome.after.back().data(), words.size() * sizeof(uint32_t));
  return words;
}

}  // namespace clshadow
