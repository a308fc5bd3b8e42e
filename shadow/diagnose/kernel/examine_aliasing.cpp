// Many kernels break `restrict` or the rule on types and come to no harm. It counts as the fault
// only where the devices differ in values that depend on it, and may agree without optimisation.

#include <span>

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/diagnose/observe.h"
#include "shadow/judge/judge.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

Answer differs_unoptimized(Subject subject, const Runner& runner) {
  const auto unoptimized = [](const SharedProgram& program) {
    return with_option(*program, "-cl-opt-disable");
  };
  const RunResult primary =
      runner.on_primary(subject, subject.with(unoptimized(subject.launch().program)));
  // The engine counts on neither rule.
  if (!subject.is_from_engine) {
    subject.reference.program = unoptimized(subject.reference.program);
    subject.shadow = runner.on_shadow(subject, subject.with(subject.reference.program));
  }
  if (!primary.outcome.completed() || !subject.shadow.outcome.completed()) return Answer::not_known;
  if (!subject.misprinted.empty())
    return differ_at_fault(subject, primary, subject.shadow) ? Answer::yes : Answer::no;
  return judge(subject, primary.outcome.after, runner).differs() ? Answer::yes : Answer::no;
}

// The first of the reads whose values account for the difference, or null if none do.
const Sighting* culprit_among(std::span<const Sighting> reads, const Subject& subject,
                              const EngineReport& first, const Runner& runner) {
  const auto matter = [&](uint32_t pattern, std::span<const Sighting> some) {
    // The drivers must still be asked if this comes to nothing.
    EngineOptions options{.poison = {pattern},
                          .wants_output = true,
                          .budget = runner.time_left().count() / 8,
                          .sees_aliasing = true};
    for (const Sighting& read : some) options.poison.sites.push_back(read.site);
    return accounts_for_difference(subject, first, runner.on_engine(subject, std::move(options)));
  };
  for (uint32_t pattern = 1; pattern <= Poison::kPatterns && !reads.empty(); ++pattern) {
    if (!matter(pattern, reads)) continue;
    while (reads.size() > 1) {
      const auto front = reads.first(reads.size() / 2);
      reads = matter(pattern, front) ? front : reads.subspan(front.size());
    }
    return reads.data();
  }
  return nullptr;
}

}  // namespace

KernelResult examine_aliasing(const Subject& subject, const EngineReport& first,
                              const Runner& runner) {
  constexpr Seconds kBudget{1};
  if (!first.may_alias || !subject.differs()) return {};
  std::vector<Sighting> reads =
      runner.on_engine(subject, {.budget = kBudget.count(), .sees_aliasing = true}).sightings;
  std::erase_if(reads, [](const Sighting& one) { return one.kind < Sighting::Kind::restricted; });
  const Sighting* seen = culprit_among(reads, subject, first, runner);
  if (!seen) return {};
  const Answer differs = differs_unoptimized(subject, runner);
  if (differs == Answer::yes) return {};
  Fault fault = fault_of(subject, *seen);
  if (differs == Answer::no) fault.what += "; with no optimisation, the devices agree";
  return {{std::move(fault)}};
}

}  // namespace clshadow
