#include "shadow/diagnose/observe.h"

#include <algorithm>

#include "shadow/judge/judge_printed.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

std::optional<std::string> printed_on_primary(const Subject& subject, const Runner& runner) {
  // Beyond this a GPU's buffer overflows, and it drops lines.
  constexpr size_t kMostBytes = 256 << 10;
  constexpr int kMostLines = 4096;
  const std::string& printed = subject.shadow.printed;
  // In the field, only a suspected fault is worth another context on the application's device.
  if (runner.settings.mode == Mode::field || !subject.shadow.overruns.empty() ||
      printed.size() > kMostBytes || std::ranges::count(printed, '\n') > kMostLines)
    return std::nullopt;
  RunResult again = runner.on_primary(subject, subject.launch());
  return again.outcome.completed() ? std::optional(std::move(again.printed)) : std::nullopt;
}

Observed observe_printing(Subject subject, Observation seen, const Runner& runner) {
  subject.primary_printed = printed_on_primary(subject, runner);
  if (!subject.primary_printed) {
    seen.is_partial = true;
    return {std::move(subject), std::move(seen)};
  }
  subject.misprinted = judge_printed(subject, *subject.primary_printed, runner);
  seen.symptom = subject.misprinted.empty() ? Symptom::outputs_agree : Symptom::outputs_differ;
  if (subject.misprinted.empty()) return {std::move(subject), std::move(seen)};
  const KernelFacts& facts = subject.model->facts();
  if (facts.makes_numbers_of_pointers) seen.doubt = Doubt::addresses;
  if (subject.order_is_open()) seen.doubt = Doubt::atomic_order;
  if (subject.lacks_local_size()) seen.doubt = Doubt::local_size;
  if (!subject.model->syntax()) seen.doubt = Doubt::no_types;
  seen.is_unmeasured = facts.computes_with_floats && !subject.model->noisy();
  seen.facts.emplace_back(
      "The primary's printed lines are from a run in a process of its own, not the application's.");
  return {std::move(subject), std::move(seen)};
}

}  // namespace

bool may_print(const Subject& subject) {
  return subject.model->facts().prints || !subject.shadow.printed.empty();
}

bool has_output_memory(const Subject& subject) {
  const std::vector<Parameter>& parameters = subject.model->facts().parameters;
  const auto is_writable = [&](const View& view) {
    return parameters.empty() || !view.is_argument || !parameters[view.arg].is_const;
  };
  const auto was_written = [&](const View& view) {
    return view.bytes(subject.primary_memory()) != view.bytes(memory_before(subject.launch()));
  };
  // The second test reads all of the memory, so it comes last.
  const std::vector<View>& views = subject.comparison.views;
  return std::ranges::any_of(views, is_writable) ||
         (subject.capture.outcome.completed() && std::ranges::any_of(views, was_written));
}

Observation same_memory(const Subject& subject) {
  return {
      .symptom = has_output_memory(subject) ? Symptom::outputs_agree : Symptom::nothing_to_compare,
      .is_partial = subject.comparison.is_partial() || subject.launch().has_variables()};
}

Observed observe(Subject subject, const Runner& runner, Effort effort) {
  Observation seen{
      .is_partial = subject.comparison.is_partial(),
      .is_contended = subject.capture.outcome.contended,
      .follows_pointers = subject.model->has_types() && subject.model->facts().may_follow_pointers};
  if (const Outcome& primary = subject.capture.outcome;
      !primary.completed() || !subject.shadow.outcome.completed()) {
    seen.symptom = primary.completed() ? Symptom::shadow_failed : Symptom::primary_failed;
    seen.failure = primary.completed() ? subject.shadow.outcome.status : primary.status;
    seen.is_partial = seen.is_partial || may_print(subject);
    return {std::move(subject), std::move(seen)};
  }
  Judgement judgement = judge(subject, subject.primary_memory(), runner, effort);
  if (judgement.agrees()) {
    seen = same_memory(subject);
    if (may_print(subject)) return observe_printing(std::move(subject), std::move(seen), runner);
    return {std::move(subject), std::move(seen)};
  }
  subject.wrong = std::move(judgement.wrong);
  seen.symptom = Symptom::outputs_differ;
  seen.is_partial = seen.is_partial || may_print(subject);
  seen.doubt = subject.lacks_local_size() ? Doubt::local_size : judgement.doubt;
  seen.may_be_a_rare_order = judgement.may_be_a_rare_order;
  seen.is_unmeasured = judgement.unmeasured;
  seen.obstacle = std::move(judgement.obstacle);
  if (seen.is_unmeasured)
    seen.facts.push_back(cat(
        "These values are too far apart to look like rounding, but how far valid runs move them "
        "was not measured",
        seen.obstacle.empty() ? "" : ": ", seen.obstacle, '.'));
  else if (judgement.samples > 0 && seen.doubt == Doubt::none)
    seen.facts.push_back(
        cat("No run with the rounding and order that OpenCL permits accounts for "
            "these values; ",
            "runs tried: ", judgement.samples, '.'));
  return {std::move(subject), std::move(seen)};
}

bool shows_fault(const Subject& subject, const RunResult& run) {
  if (!run.outcome.completed()) return false;
  if (!subject.misprinted.empty())
    return print_alike(subject, run.printed, *subject.primary_printed);
  return 2 * subject.comparison.among(subject.wrong, run.outcome.after, subject.primary_memory())
                 .count() <
         subject.wrong.count();
}

bool differ_at_fault(const Subject& subject, const RunResult& a, const RunResult& b) {
  if (!subject.misprinted.empty()) return !print_alike(subject, a.printed, b.printed);
  return !subject.comparison.among(subject.wrong, a.outcome.after, b.outcome.after).empty();
}

}  // namespace clshadow
