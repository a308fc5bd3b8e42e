// Runs the very same source on the application's device again, in a process of its own.

#include "shadow/diagnose/experiments.h"
#include "shadow/judge/judge.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

// Nothing if the device could not be asked.
std::optional<bool> goes_wrong(const Inquiry& inquiry, const SharedProgram& program) {
  const Subject& subject = inquiry.subject;
  const Outcome again = inquiry.runner.on_primary(subject, subject.with(program)).outcome;
  // A failure may only mean that the application has left no room, unless its own launch failed
  // too.
  const bool broke =
      again.status == Outcome::Status::crashed || again.status == Outcome::Status::failed;
  if (broke && !subject.capture.outcome.completed()) return true;
  if (!again.completed()) return std::nullopt;
  // Without types, only the very same values show that the order of atomics is not the cause.
  return inquiry.shows_fault(again) ||
         (subject.model->syntax() &&
          judge(subject, again.after, inquiry.runner, Effort::brief).differs());
}

}  // namespace

void repeat_on_primary(Inquiry& inquiry) {
  Evidence& evidence = inquiry.evidence;
  const Subject& subject = inquiry.subject;
  // A launch that the shadow cannot finish might never end on a GPU either.
  if (!subject.shadow.outcome.completed()) return;
  const std::optional<bool> again = goes_wrong(inquiry, subject.launch().program);
  if (again != true && subject.capture.outcome.repeated) {
    evidence.primary_repeats = Answer::yes;
    evidence.facts.emplace_back(
        "When the capture was made, the application's device went wrong again in a process of its "
        "own.");
  } else if (!again) {
    evidence.facts.emplace_back(
        "The application's device was not available to run the launch again.");
  } else if (!*again) {
    evidence.primary_repeats = Answer::no;
    evidence.facts.emplace_back(
        "Run again in a process of its own, the application's device agreed with the shadow.");
  } else {
    evidence.primary_repeats = Answer::yes;
    evidence.facts.emplace_back(
        "Run again in a process of its own, the application's device went wrong again.");
    if (const auto unoptimized =
            goes_wrong(inquiry, with_option(*subject.launch().program, "-cl-opt-disable")))
      evidence.facts.push_back(
          cat("Building with -cl-opt-disable ", *unoptimized ? "does not cure" : "cures", " it."));
  }
}

}  // namespace clshadow
