#include "shadow/replay/subject.h"

#include <algorithm>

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
  copy.capture.launch = launch().detached();
  // The three states of an allocation are often the same bytes, and can share them.
  const auto detach = [&](Memory& memory) {
    for (size_t i = 0; i < memory.size(); ++i) {
      if (memory[i] == launch().allocations[i].before)
        memory[i] = copy.launch().allocations[i].before;
      else
        memory[i] = memory[i].detached();
    }
  };
  detach(copy.capture.outcome.after);
  detach(copy.shadow.outcome.after);
  return copy;
}

RunResult Runner::run(Executor* executor, const Subject& subject, Launch launch,
                      Placement placement, const ControlBlock* control) const {
  if (!executor || !launch.program) return {.outcome = {.status = Outcome::Status::unavailable}};
  if (!has_time())
    return {.outcome = {.status = Outcome::Status::timed_out, .detail = "no time was left"}};
  const Seconds limit = std::min({std::max(Seconds(12), 50 * subject.shadow.time), settings.timeout,
                                  time_left() + Seconds(1)});
  if (subject.in_turns)
    launch.program = with_prelude(*launch.program, turns_prelude(with_groups(launch.range)));
  return executor->run(
      {std::move(launch), placement, {}, control ? control->blob() : Blob(), subject.in_turns},
      limit);
}

RunResult Runner::on_shadow(const Subject& subject, Launch launch,
                            const ControlBlock* control) const {
  return run(drivers.open(subject.reference.driver), subject, std::move(launch), Placement::padded,
             control);
}

RunResult Runner::moved_on_shadow(const Subject& subject, Placement placement) const {
  return run(drivers.open(subject.reference.driver), subject,
             subject.with(subject.reference.program), placement);
}

RunResult Runner::on_serial_shadow(const Subject& subject, Launch launch,
                                   const ControlBlock& control) const {
  return run(drivers.open(on_one_thread(subject.reference.driver)), subject, std::move(launch),
             Placement::padded, &control);
}

RunResult Runner::on_primary(const Subject& subject, Launch launch) const {
  return run(drivers.primary(*subject.launch().primary), subject, std::move(launch));
}

Launch with_output(Launch launch, uint64_t words) {
  const uint64_t size = words * sizeof(uint32_t);
  launch.arguments.push_back({.kind = Argument::Kind::memory,
                              .allocation = static_cast<uint32_t>(launch.allocations.size()),
                              .size = size});
  launch.allocations.push_back({.before = Blob(std::string(size, '\0'))});
  return launch;
}

std::vector<uint32_t> output_words(const Outcome& outcome) {
  if (!outcome.completed()) return {};
  std::vector<uint32_t> words(outcome.after.back().size() / sizeof(uint32_t));
  std::memcpy(words.data(), outcome.after.back().data(), words.size() * sizeof(uint32_t));
  return words;
}

}  // namespace clshadow
