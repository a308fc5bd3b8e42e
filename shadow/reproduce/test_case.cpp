#include "shadow/reproduce/test_case.h"

#include "shadow/diagnose/investigate.h"
#include "shadow/diagnose/make_finding.h"
#include "shadow/diagnose/own_driver.h"
#include "shadow/model/addresses.h"
#include "shadow/model/text.h"
#include "shadow/replay/from_capture.h"
#include "shadow/reproduce/expectation.h"
#include "shadow/reproduce/shrink.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

using Status = Outcome::Status;

bool has_memory_that_no_pointer_shows(Launch launch) {
  for (Allocation& allocation : launch.allocations) allocation.is_declared = false;
  return std::ranges::count(reachable_allocations(launch), false) > 0;
}

class Maker {
 public:
  explicit Maker(const Settings& settings)
      : settings_(settings), drivers_(settings, Drivers::Launches::captured) {}

  TestCase make(const Capture& capture, bool keep_whole) {
    subject_ = subject_of(capture, runner());
    if (const auto problem = replay_or_explain(subject_, runner()))
      throw std::runtime_error(*problem);
    test_.shadow = drivers_.open(subject_.reference.driver)->label();
    test_.capture = subject_.capture;
    test_.range = subject_.launch().range;
    for (const Unit& unit : subject_.reference.program->units)
      test_.portable_preludes.push_back(prelude_of(unit));
    const Symptom symptom = diagnose();
    if (!subject_.shadow.outcome.completed()) {
      caveat(cat("the shadow ", describe(subject_.shadow.outcome),
                 ", so no output is known to be right. The test shows only whether a driver "
                 "crashes or hangs"));
    } else if (symptom == Symptom::outputs_differ && test_.finding) {
      test_wrong_values(keep_whole);
    } else {
      test_.expectation = expect_output(subject_, runner());
    }
    return std::move(test_);
  }

 private:
  // Each step gets the whole time.
  Runner runner() { return {drivers_, settings_, settings_.diagnosis_time}; }
  void caveat(std::string text) { test_.caveats.push_back(std::move(text)); }

  // A report to a driver's makers has to have ruled out the kernel first.
  Symptom diagnose() {
    Observed observed = observe(subject_, runner(), Effort::full);
    if (is_on_own_driver(subject_.launch(), subject_.reference, drivers_))
      observed = observe_on_engine(observed, settings_.timeout, runner()).value_or(observed);
    if (observed.subject.is_from_engine) test_.shadow = "clshadow's own engine";
    // A faulty kernel may have damaged the shadow's process.
    drivers_.stop_all();
    const Diagnosis diagnosis = investigate(observed, runner());
    subject_ = diagnosis.subject;
    if (diagnosis.evidence.kernel.coverage.groups == 0 &&
        diagnosis.evidence.kernel.faults.empty() && subject_.model->facts().may_follow_pointers &&
        has_memory_that_no_pointer_shows(subject_.launch()))
      throw std::runtime_error(
          "the kernel may follow a pointer that is stored in an encoded form, which a test case "
          "could not point at its own memory; hand over the capture instead");
    const Verdict verdict = reach_verdict(diagnosis.evidence);
    if (verdict.kind == Verdict::Kind::finding) {
      test_.finding = make_finding(subject_, diagnosis.evidence, verdict);
      test_.finding->origin = {subject_.capture.process, subject_.launch().primary->label(),
                               test_.shadow};
    }
    explain(observed.observation.symptom, verdict);
    return observed.observation.symptom;
  }

  void explain(Symptom symptom, const Verdict& verdict) {
    if (verdict.fault)
      caveat(cat("the fault is in the kernel (", cause_name(verdict.cause),
                 "), not the driver: OpenCL lets any driver fail this test. ", verdict.fault->fix));
    if (symptom == Symptom::outputs_agree)
      caveat(
          "the recorded output agrees with the shadow's, so the test shows no fault on the "
          "captured device. It checks that others give the same output");
    else if (symptom == Symptom::nothing_to_compare)
      caveat(
          "the kernel leaves nothing in memory, so the test shows only whether a driver runs it");
    else if (symptom == Symptom::primary_failed)
      caveat(cat("the captured device ", describe(subject_.capture.outcome),
                 ", so it left no output to compare"));
    else if (symptom == Symptom::outputs_differ && !test_.finding)
      caveat(cat("the outputs differ, but nothing shows the captured device to be wrong (",
                 verdict.doubt == Doubt::none ? "a second opinion sides with it"
                                              : doubt_name(verdict.doubt),
                 "). The test checks only values on which they agree"));
  }

  void test_wrong_values(bool keep_whole) {
    test_.expectation = expect_fault(subject_, runner());
    if (test_.expectation.count() == 0)
      return caveat(
          "every wrong value also varies among valid runs, so the test cannot show the "
          "fault; `clshadow replay --device` can");
    if (!drivers_.primary(*subject_.launch().primary))
      return caveat("the captured device is not here, so the test is neither tried nor shrunk");
    const Outcome again = runner().on_primary(subject_, subject_.launch()).outcome;
    if (!again.completed()) return;
    if (!shows_fault(again.after, test_.expectation))
      return caveat(
          "the fault did not show again on the device of that name here, so the test "
          "is not shrunk");
    if (!keep_whole && !subject_.is_from_engine) shrink(test_, subject_, runner());
  }

  const Settings& settings_;
  Drivers drivers_;
  Subject subject_;
  TestCase test_;
};

}  // namespace

TestCase make_test_case(const Capture& capture, const Settings& settings, bool keep_whole) {
  return Maker(settings).make(capture, keep_whole);
}

}  // namespace clshadow
