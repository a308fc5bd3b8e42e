// The shadow can be the one that is wrong, so independent runs get a say before anyone is blamed.

#include <cmath>

#include "shadow/diagnose/experiments.h"
#include "shadow/judge/judge.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

struct Referee {
  Executor* executor;
  SharedProgram program;
  std::string label;
};

Referee unoptimized(Executor* executor, const Program& program) {
  return {executor, with_option(program, "-cl-opt-disable"),
          cat(executor->label(), executor->spec().variant.empty() ? " with" : " and",
              " no optimisation")};
}

std::vector<Referee> referees(const Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  Drivers& drivers = inquiry.runner.drivers;
  const SharedProgram& portable = subject.model->portable();
  std::vector<Referee> list;
  std::vector<Executor*> devices = drivers.other_cpus();
  devices.push_back(drivers.shadow());
  for (Executor* other : devices)
    if (other && !other->device()->same_driver_as(*subject.launch().primary) &&
        other->spec().device.library != subject.reference.driver.device.library)
      list.push_back({other, portable, other->label()});
  if (Executor* variant = drivers.shadow_variant())
    list.push_back(unoptimized(variant, *portable));
  else if (Executor* same = drivers.open(subject.reference.driver))
    list.push_back(unoptimized(same, *portable));
  return list;
}

// The variant's two changes one at a time: together they miscompile many barriers in PoCL 5.0.
std::vector<Referee> reserve_referees(const Inquiry& inquiry) {
  Drivers& drivers = inquiry.runner.drivers;
  Executor* variant = drivers.shadow_variant();
  if (!variant) return {};
  const SharedProgram& portable = inquiry.subject.model->portable();
  return {{variant, portable, variant->label()}, unoptimized(drivers.shadow(), *portable)};
}

// A referee can be wrong in its own way, as by writing nothing at all. To count, it must have the
// primary's values where those differ from the shadow's, and the shadow's everywhere else.
bool shares_difference(const Inquiry& inquiry, const Memory& memory) {
  const Subject& subject = inquiry.subject;
  const Mismatch apart = subject.comparison.among(subject.wrong, memory, subject.primary_memory());
  for (size_t i = 0; i < apart.by_view.size(); ++i) {
    const View& view = subject.comparison.views[i];
    for (const Value& value : apart.by_view[i]) {
      const Number primary = number_at(view, subject.primary_memory(), value);
      const Number from_shadow =
          std::abs(primary - number_at(view, subject.shadow_memory(), value));
      if (!(std::abs(primary - number_at(view, memory, value)) * 10 <= from_shadow)) return false;
    }
  }
  return judge(subject, memory, inquiry.runner).wrong.count() * 10 <= subject.wrong.count() * 11;
}

bool sides_with_primary(const Inquiry& inquiry, const Referee& referee, const RunResult& result) {
  const Subject& subject = inquiry.subject;
  if (!subject.capture.outcome.completed()) return false;
  if (subject.shadow.outcome.completed()) return shares_difference(inquiry, result.outcome.after);
  Subject replaced = subject;
  replaced.reference = {referee.executor->spec(), referee.program};
  replaced.shadow = result;
  return judge(replaced, subject.primary_memory(), inquiry.runner).agrees();
}

bool sides_with_shadow(const Inquiry& inquiry, const Memory& memory) {
  const Subject& subject = inquiry.subject;
  if (!subject.shadow.outcome.completed()) return false;
  const Judgement judgement = judge(subject, memory, inquiry.runner);
  return judgement.wrong.count() * 2 <= subject.wrong.count() ||
         judgement.doubt == Doubt::atomic_order;
}

// False if one of them overrules the shadow.
bool consult(Inquiry& inquiry, const std::vector<Referee>& panel,
             std::vector<std::string>& agreeing) {
  const Subject& subject = inquiry.subject;
  for (const Referee& referee : panel) {
    const RunResult result =
        inquiry.runner.run(referee.executor, subject, subject.with(referee.program));
    if (!result.outcome.completed()) continue;
    if (sides_with_primary(inquiry, referee, result)) {
      inquiry.evidence.shadow_confirmed = Answer::no;
      inquiry.evidence.dissenter = referee.label;
      inquiry.better_reference = {referee.executor->spec(), referee.program};
      return false;
    }
    if (sides_with_shadow(inquiry, result.outcome.after)) agreeing.push_back(referee.label);
  }
  return true;
}

}  // namespace

void ask_second_opinion(Inquiry& inquiry) {
  Evidence& evidence = inquiry.evidence;
  const Subject& subject = inquiry.subject;
  std::vector<std::string> agreeing;
  if (inquiry.simulated && sides_with_shadow(inquiry, *inquiry.simulated))
    agreeing.emplace_back("Oclgrind");
  if (!consult(inquiry, referees(inquiry), agreeing)) return;
  if (agreeing.empty() && !consult(inquiry, reserve_referees(inquiry), agreeing)) return;
  const bool simulator_dissents =
      inquiry.simulated && subject.capture.outcome.completed() &&
      (subject.shadow.outcome.completed()
           ? shares_difference(inquiry, *inquiry.simulated)
           : subject.comparison.compare(*inquiry.simulated, subject.primary_memory()).empty());
  if (simulator_dissents) {
    evidence.shadow_confirmed = Answer::no;
    evidence.dissenter = "Oclgrind";
  } else if (agreeing.empty()) {
    evidence.facts.emplace_back("No independent run could confirm the shadow's result.");
  } else {
    evidence.shadow_confirmed = Answer::yes;
    evidence.facts.push_back(
        cat("Independent runs agree with the shadow: ", join(agreeing, "; "), '.'));
  }
}

}  // namespace clshadow
