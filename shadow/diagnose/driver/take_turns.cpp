// No number of runs on a CPU shows every order that a GPU gives its atomics. With one work-item at
// a time the order is the same on both devices, and so must the output be.

#include <algorithm>

#include "shadow/diagnose/experiments.h"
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

void take_turns(Inquiry& inquiry) {
  Evidence& evidence = inquiry.evidence;
  const bool is_in_doubt = evidence.undecided == Doubt::atomic_order;
  // In the field, only a suspected fault is worth another context on the application's device.
  if (is_in_doubt ? inquiry.runner.settings.mode == Mode::field
                  : evidence.undecided != Doubt::none || !evidence.may_be_a_rare_order)
    return;
  std::optional<Subject> turns = run_in_turns(inquiry.subject, inquiry.runner);
  if (!turns) return;
  Judgement judgement = judge(*turns, turns->primary_memory(), inquiry.runner);
  if (judgement.agrees()) evidence.undecided = Doubt::atomic_order;
  if (!judgement.differs() || !explains_launch(inquiry.subject, judgement.wrong)) return;

  turns->wrong = std::move(judgement.wrong);
  Inquiry in_turns{*turns, inquiry.runner, evidence};
  ask_second_opinion(in_turns);
  if (in_turns.evidence.shadow_confirmed != Answer::yes) return;
  repeat_on_primary(in_turns);
  if (in_turns.evidence.primary_repeats != Answer::yes) return;
  evidence = std::move(in_turns.evidence);
  evidence.undecided = Doubt::none;
  evidence.facts.push_back(
      cat("With one work-item at a time, which fixes the order of atomics, the devices still "
          "differ in ",
          counted(turns->wrong.count(), "value"), '.'));
}

}  // namespace clshadow
