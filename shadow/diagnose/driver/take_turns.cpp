// No number of runs on a CPU shows every order that a GPU gives its atomics. With one work-item at
// a time the order is the same on both devices, and so must the output be.

#include <algorithm>

#include "shadow/diagnose/driver/experiments.h"
#include "shadow/judge/judge.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

bool can_take_turns(const Subject& subject) {
  constexpr uint64_t kMostWorkItems = 1 << 16;
  const KernelFacts& facts = subject.model->facts();
  const Range range = with_groups(subject.launch().range);
  if (!std::ranges::equal(range.global, range.local,
                          [](uint64_t all, uint64_t group) { return all % group == 0; }) ||
      !subject.model->syntax() || contains(subject.model->syntax()->source, "work_group_"))
    return false;
  // Where work-items pull jobs from a queue, the first would do them all.
  return !facts.atomics_end_loops && !facts.has_barriers && facts.locals.empty() &&
         facts.sub_group_uses.empty() &&
         std::ranges::count(facts.parameters, Space::local, &Parameter::space) == 0 &&
         !subject.lacks_local_size() && volume(range.global) <= kMostWorkItems;
}

// The launch as both devices ran it in turns. The shadow goes first: a work-item that waits for a
// later one would never end on a GPU.
std::optional<Subject> run_in_turns(const Subject& subject, const Runner& runner) {
  constexpr Seconds kLongest{5};
  if (!can_take_turns(subject) || !runner.drivers.primary(*subject.launch().primary))
    return std::nullopt;
  Subject turns = subject;
  turns.in_turns = true;
  turns.shadow = runner.on_shadow(turns, turns.with(turns.reference.program));
  if (!turns.shadow.outcome.completed() || !turns.shadow.overruns.empty() ||
      turns.shadow.time > kLongest)
    return std::nullopt;
  turns.capture.outcome = runner.on_primary(turns, turns.launch()).outcome;
  if (!turns.capture.outcome.completed()) return std::nullopt;
  return turns;
}

// A fault in turns is the launch's own only if it is in a buffer that the launch has unexplained
// values in, and in none on which the devices agreed.
bool explains_launch(const Subject& subject, const Mismatch& in_turns) {
  const Mismatch differing =
      subject.comparison.compare(subject.primary_memory(), subject.shadow_memory());
  bool meets_it = false;
  for (size_t i = 0; i < in_turns.by_view.size(); ++i) {
    if (in_turns.by_view[i].empty()) continue;
    if (differing.by_view[i].empty()) return false;
    meets_it = meets_it || !subject.wrong.by_view[i].empty();
  }
  return meets_it;
}

}  // namespace

Turns take_turns(const Subject& subject, const Runner& runner) {
  std::optional<Subject> turns =
      subject.wrong.empty() ? std::nullopt : run_in_turns(subject, runner);
  if (!turns) return {};
  Judgement judgement = judge(*turns, turns->primary_memory(), runner);
  if (judgement.agrees()) return {{Answer::no}};
  if (!judgement.differs() || judgement.unmeasured || !explains_launch(subject, judgement.wrong))
    return {};
  turns->wrong = std::move(judgement.wrong);
  // The engine runs one work-item at a time as it is, in the same order if the range has one
  // dimension.
  Consultation asked =
      ask_second_opinion(*turns, runner.on_engine(*turns, {.wants_output = true}), runner);
  if (!asked.opinion.confirms_shadow || asked.opinion.clears_primary) return {};
  Repetition repetition = repeat_on_primary(*turns, runner);
  if (repetition.goes_wrong != Answer::yes) return {};
  return {{Answer::yes,
           {cat("With one work-item at a time, which fixes the order of atomics, the devices still "
                "differ in ",
                counted(asked.still_wrong.count(), "value"), '.')}},
          std::move(asked.opinion),
          std::move(repetition)};
}

}  // namespace clshadow
