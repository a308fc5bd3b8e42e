#include "shadow/reproduce/same_fault.h"

#include "shadow/diagnose/citation.h"
#include "shadow/diagnose/investigate.h"
#include "shadow/diagnose/kernel/audit_kernel.h"
#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/diagnose/locate/probe_pair.h"
#include "shadow/diagnose/verdict.h"
#include "shadow/model/text.h"
#include "shadow/replay/from_capture.h"

namespace clshadow {
namespace {

bool is_gross(const View& view, const Value& value, const Memory& a, const Memory& b) {
  return differ_clearly(number_at(view, a, value), number_at(view, b, value),
                        view.slot(value).scalar, 0);
}

std::string line_of(const Subject& subject, const Fault& fault) {
  const std::vector<Location> locations = cite(*subject.model, fault.places).locations;
  return locations.empty()
             ? ""
             : std::string(trim(locations[0].text.substr(0, locations[0].text.find("//"))));
}

}  // namespace

std::variant<Subject, std::string> SameFault::learn(const Capture& capture) {
  Subject subject = subject_of(capture, runner());
  if (!subject.model->syntax()) return subject.model->problem();
  if (!drivers_.primary(*capture.launch.primary)) return "the captured device is not here";
  if (auto problem = replay_or_explain(subject, runner())) return *problem;
  const Observed observed = observe(subject, runner(), Effort::full);
  const Audited audited = audit_kernel(observed.subject, observed.observation.symptom, runner());
  const std::vector<Fault>& faults = audited.audit.faults;
  if (!audited.engine.completed)
    return faults.empty() ? "the engine cannot check the kernel: " + audited.engine.gap
                          : "a kernel with such a fault could hang or damage the device";
  if (observed.subject.wrong.empty() && capture.outcome.completed())
    return "the device wrote no wrong value to hold on to";
  first_run_.seconds = audited.engine.seconds;
  for (const Sighting& sighting : audited.engine.sightings) seen_at_first_.insert(sighting.kind);
  if (!faults.empty()) {
    const Fault& fault = *std::ranges::min_element(faults, {}, &Fault::cause);
    if (fault.cause <= Cause::out_of_bounds)
      return "a kernel with such a fault could hang or damage the device";
    cause_ = fault.cause;
    faulty_line_ = line_of(subject, fault);
  }
  for (size_t i = 0; i < observed.subject.wrong.by_view.size(); ++i) {
    const View& view = subject.comparison.views[i];
    for (const Value& value : observed.subject.wrong.by_view[i]) {
      wrong_.emplace(view.name, value.offset);
      is_gross_ =
          is_gross_ || is_gross(view, value, subject.primary_memory(), subject.shadow_memory());
    }
  }
  if (!capture.outcome.completed())
    status_ = runner().on_primary(subject, subject.launch()).outcome.status;
  std::optional<Subject> again = quick_check(subject.launch());
  if (!again || !full_check(*again)) return "the fault does not show again on the device here";
  return std::move(*again);
}

// A value that OpenCL leaves open may be harmless, which only the experiments can tell.
bool SameFault::has_expected_faults(const Subject& subject, const EngineReport& report) const {
  const auto is_new = [&](const Sighting& one) { return !seen_at_first_.contains(one.kind); };
  if (!report.completed || std::ranges::any_of(report.sightings, is_new)) return false;
  std::vector<Fault> faults = certain_faults(subject, report);
  if (faults.empty() && !report.sightings.empty()) {
    const KernelAudit audit = audit_kernel(subject, Symptom::outputs_agree, runner()).audit;
    if (audit.faults.empty() && !audit.coverage.clears_kernel) return false;
    faults = audit.faults;
  }
  // Some faults of the kernel's show only on the shadow, in the full check.
  if (faults.empty()) return cause_ == Cause::unknown || cause_ == Cause::device_dependent;
  return faults.size() == 1 && faults[0].cause == cause_ &&
         line_of(subject, faults[0]) == faulty_line_;
}

bool SameFault::is_wrong_where_it_was(const Subject& subject, const Memory& right) const {
  if (subject.capture.outcome.status != status_) return false;
  if (status_ != Outcome::Status::completed) return true;
  const Mismatch differing = subject.comparison.compare(subject.primary_memory(), right);
  for (size_t i = 0; i < differing.by_view.size(); ++i) {
    const View& view = subject.comparison.views[i];
    for (const Value& value : differing.by_view[i])
      if (wrong_.contains({view.name, value.offset}) &&
          (!is_gross_ || is_gross(view, value, subject.primary_memory(), right)))
        return true;
  }
  return false;
}

bool SameFault::survives_without_optimizing(const Subject& subject, const Memory& right) const {
  Subject unoptimized = subject;
  unoptimized.capture.outcome =
      runner()
          .on_primary(subject,
                      subject.with(with_option(*subject.launch().program, "-cl-opt-disable")))
          .outcome;
  return is_wrong_where_it_was(unoptimized, right);
}

std::optional<Subject> SameFault::quick_check(const Launch& launch) {
  Subject subject = subject_of({{}, launch}, runner());
  if (!subject.model->syntax() || subject.model->obstacle(launch) ||
      examine_source(subject).faults.size() > (cause_ == Cause::unknown ? 0 : 1))
    return std::nullopt;
  // The engine goes first, so that no kernel reaches the device that overruns or never ends.
  const EngineReport report = runner().on_engine(subject, {.wants_output = true}, &first_run_);
  if (!has_expected_faults(subject, report)) return std::nullopt;
  subject.capture.outcome = runner().on_primary(subject, launch).outcome.detached();
  if (!is_wrong_where_it_was(subject, report.after)) return std::nullopt;
  return subject;
}

bool SameFault::full_check(const Subject& subject) {
  Subject replayed = subject;
  if (replay_or_explain(replayed, runner()) || !replayed.shadow.outcome.completed() ||
      !is_wrong_where_it_was(replayed, replayed.shadow_memory()))
    return false;
  const Observed observed = observe(replayed, runner(), Effort::full);
  const Observation& seen = observed.observation;
  if (seen.symptom < Symptom::outputs_differ || seen.doubt != Doubt::none) return false;
  const KernelAudit audit = audit_kernel(observed.subject, seen.symptom, runner()).audit;
  if (cause_ != Cause::unknown) return std::ranges::count(audit.faults, cause_, &Fault::cause) > 0;
  if (!audit.faults.empty() || !audit.coverage.clears_kernel) return false;
  const bool survives = survives_without_optimizing(replayed, replayed.shadow_memory());
  if (!survives_) survives_ = survives;
  return survives == *survives_;
}

}  // namespace clshadow
