#include "shadow/diagnose/investigate.h"

#include <algorithm>

#include "shadow/diagnose/driver/experiments.h"
#include "shadow/diagnose/kernel/audit_kernel.h"
#include "shadow/diagnose/locate/experiments.h"
#include "shadow/diagnose/verdict.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

// Such a kernel may hang or damage a device, and what else it does means nothing.
bool is_unsafe_to_run(const KernelAudit& audit) {
  return std::ranges::any_of(
      audit.faults, [](const Fault& fault) { return fault.cause <= Cause::out_of_bounds; });
}

bool is_worth_taking_turns(const Evidence& evidence, Mode mode) {
  const Observation& seen = evidence.observation;
  // In the field, only a suspected fault is worth another context on the application's device.
  return seen.doubt == Doubt::atomic_order ? mode != Mode::field
                                           : seen.doubt == Doubt::none && seen.may_be_a_rare_order;
}

Diagnosis ask_drivers(Diagnosis diagnosis, const EngineReport& engine, const Runner& runner) {
  Evidence& evidence = diagnosis.evidence;
  if (is_worth_taking_turns(evidence, runner.settings.mode)) {
    Turns turns = take_turns(diagnosis.subject, runner);
    evidence.in_turns = std::move(turns.result);
    if (evidence.in_turns.differs == Answer::yes) {
      evidence.opinion = std::move(turns.opinion);
      evidence.repetition = std::move(turns.repetition);
    }
  }
  if (evidence.in_turns.differs != Answer::not_known || evidence.observation.doubt != Doubt::none)
    return diagnosis;
  Consultation asked = ask_second_opinion(diagnosis.subject, engine, runner);
  evidence.opinion = std::move(asked.opinion);
  diagnosis.better_reference = std::move(asked.better_reference);
  if (evidence.opinion.clears_primary) return diagnosis;
  diagnosis.subject.wrong = std::move(asked.still_wrong);
  evidence.repetition = repeat_on_primary(diagnosis.subject, runner);
  return diagnosis;
}

Diagnosis locate(Diagnosis diagnosis, const Writers& writers, const Runner& runner) {
  const Subject& subject = diagnosis.subject;
  Evidence& evidence = diagnosis.evidence;
  const bool is_kernels = !evidence.kernel.faults.empty();
  evidence.attribution =
      attribute_to_groups(subject, writers, evidence.repetition.goes_wrong == Answer::yes, runner);
  const std::optional<WorkGroups>& groups = evidence.attribution.work_groups;
  // The probes compare two drivers.
  if (subject.is_from_engine) return diagnosis;
  if (!is_kernels) evidence.probes.push_back(compare_layouts(subject, runner));
  evidence.probes.push_back(
      compare_local_memory(subject, groups ? groups->ids.at(0) : Triple{}, !is_kernels, runner));
  if (!is_kernels) evidence.probes.push_back(compare_assignments(subject, writers, runner));
  return diagnosis;
}

}  // namespace

Diagnosis investigate(const Observed& observed, const Runner& runner,
                      const std::function<void()>& on_finding) {
  Audited audited =
      audit_kernel(observed.subject, observed.observation.symptom, runner, observed.clean_run);
  Diagnosis diagnosis{observed.subject, {observed.observation, std::move(audited.audit)}};
  const KernelAudit& audit = diagnosis.evidence.kernel;
  const Symptom symptom = observed.observation.symptom;
  // Otherwise another run has no side to take, and may be as endless as those.
  const bool has_result =
      observed.subject.capture.outcome.completed() || observed.subject.shadow.outcome.completed();
  if (symptom >= Symptom::outputs_differ && has_result && audit.faults.empty() &&
      audit.doubt == Doubt::none && !audit.may_lack_memory && runner.has_time())
    diagnosis = ask_drivers(std::move(diagnosis), audited.engine, runner);
  if (symptom == Symptom::outputs_differ && !is_unsafe_to_run(audit) && runner.has_time() &&
      reach_verdict(diagnosis.evidence).kind == Verdict::Kind::finding) {
    if (on_finding) on_finding();
    diagnosis = locate(std::move(diagnosis), audited.writers, runner);
  }
  diagnosis.evidence.ran_out_of_time = !runner.has_time();
  return diagnosis;
}

}  // namespace clshadow
