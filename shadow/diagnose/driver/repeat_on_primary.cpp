// Runs the very same source on the application's device again, in a process of its own.

#include "shadow/diagnose/driver/experiments.h"
#include "shadow/diagnose/observe.h"
#include "shadow/judge/judge_printed.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

enum class Again : uint8_t { not_run, wrong, in_doubt, right };

Again run_again(const Subject& subject, const SharedProgram& program, const Runner& runner) {
  using Status = Outcome::Status;
  const RunResult again = runner.on_primary(subject, subject.with(program));
  // A failure may only mean that the application has left no room, unless its own launch failed
  // too.
  const bool broke =
      again.outcome.status == Status::crashed || again.outcome.status == Status::failed;
  if (broke && !subject.capture.outcome.completed()) return Again::wrong;
  if (!again.outcome.completed()) return Again::not_run;
  if (shows_fault(subject, again)) return Again::wrong;
  if (!subject.misprinted.empty())
    return judge_printed(subject, again.printed, runner).empty() ? Again::right : Again::wrong;
  const Judgement judgement = judge(subject, again.outcome.after, runner, Effort::brief);
  if (judgement.agrees()) return Again::right;
  // Without types, only the very same values show that the order of atomics is not the cause.
  return judgement.differs() && subject.model->syntax() ? Again::wrong : Again::in_doubt;
}

// One right run proves nothing of a fault that comes and goes, or that any change to the build
// would move. So such runs alternate with those of a build whose further option means nothing.
Facts try_without_optimizing(const Subject& subject, const Runner& runner) {
  constexpr int kRounds = 4;
  const Program& program = *subject.launch().program;
  if (contains(program.units[0].options, "-cl-opt-disable")) return {};
  const SharedProgram unoptimized = with_option(program, "-cl-opt-disable");
  const SharedProgram control = with_option(program, "-DCLSHADOW_CONTROL_BUILD");
  for (int round = 0; round < kRounds; ++round) {
    const Again again = run_again(subject, unoptimized, runner);
    if (again == Again::wrong) return {"Building with -cl-opt-disable does not cure it."};
    if (again != Again::right || run_again(subject, control, runner) != Again::wrong) return {};
  }
  return {cat("Built with -cl-opt-disable, it agreed with the shadow in ", kRounds, " runs of ",
              kRounds, ", and went wrong without it in each of the runs between them.")};
}

}  // namespace

Repetition repeat_on_primary(const Subject& subject, const Runner& runner) {
  // A launch that the shadow cannot finish might never end on a GPU either.
  if (!subject.shadow.outcome.completed()) return {};
  const Again again = run_again(subject, subject.launch().program, runner);
  const std::string lead = "Run again in a process of its own, the application's device ";
  if (again == Again::wrong) {
    Repetition repetition{Answer::yes, {lead + "went wrong again."}};
    for (std::string& fact : try_without_optimizing(subject, runner))
      repetition.facts.push_back(std::move(fact));
    return repetition;
  }
  if (subject.capture.outcome.repeated)
    return {Answer::yes,
            {"When the capture was made, the application's device went wrong again in a process of "
             "its own."}};
  if (again == Again::not_run)
    return {
        Answer::not_known,
        {runner.has_time() ? "The application's device was not available to run the launch again."
                           : "No time was left to run the launch again."}};
  return {Answer::no,
          {lead + (again == Again::right ? "agreed with the shadow."
                                         : "gave other values, which could not be judged.")}};
}

}  // namespace clshadow
