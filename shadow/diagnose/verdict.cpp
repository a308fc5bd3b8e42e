#include "shadow/diagnose/verdict.h"

#include <algorithm>

namespace clshadow {
namespace {

Verdict skipped_as(Skip reason) { return {.kind = Verdict::Kind::skipped, .skip = reason}; }

// Why a difference that there is may be nobody's fault.
Doubt doubt_in(const Evidence& evidence) {
  const Observation& seen = evidence.observation;
  const Answer repeats = evidence.repetition.goes_wrong;
  if (evidence.kernel.doubt != Doubt::none) return evidence.kernel.doubt;
  if (evidence.in_turns.differs == Answer::no) return Doubt::atomic_order;
  if (seen.doubt != Doubt::none && evidence.in_turns.differs != Answer::yes) return seen.doubt;
  // Independent runs are on both sides.
  if (evidence.opinion.clears_primary) return Doubt::shadow_disputed;
  if (seen.may_be_a_rare_order && repeats == Answer::no) return Doubt::atomic_order;
  return seen.is_contended && repeats != Answer::yes ? Doubt::concurrent_write : Doubt::none;
}

// Where the engine could not follow it either, a pointer has most likely led out of the recording.
Skip why_shadow_failed(const Evidence& evidence) {
  if (evidence.observation.failure == Outcome::Status::timed_out) return Skip::shadow_timeout;
  return evidence.observation.follows_pointers && !evidence.kernel.coverage.gap.empty()
             ? Skip::svm_pointers
             : Skip::shadow_crashed;
}

bool shows_driver_at_fault(const Evidence& evidence) {
  return evidence.kernel.coverage.clears_kernel && evidence.opinion.confirms_shadow &&
         evidence.repetition.goes_wrong == Answer::yes && !evidence.observation.is_unmeasured;
}

}  // namespace

Verdict reach_verdict(const Evidence& evidence) {
  using Status = Outcome::Status;
  const Observation& seen = evidence.observation;
  if (const std::vector<Fault>& faults = evidence.kernel.faults; !faults.empty()) {
    const Fault& likeliest = *std::ranges::min_element(faults, {}, &Fault::cause);
    return {.kind = Verdict::Kind::finding, .cause = likeliest.cause, .fault = &likeliest};
  }
  if (evidence.kernel.may_lack_memory) return skipped_as(Skip::svm_pointers);
  if (seen.symptom == Symptom::nothing_to_compare) return skipped_as(Skip::no_output);
  if (seen.symptom == Symptom::outputs_agree ||
      (evidence.opinion.clears_primary && !evidence.opinion.confirms_shadow))
    return {.kind = Verdict::Kind::matched, .is_partial = seen.is_partial};
  if (seen.symptom == Symptom::shadow_failed) return skipped_as(why_shadow_failed(evidence));
  if (seen.symptom == Symptom::primary_failed && evidence.repetition.goes_wrong != Answer::yes)
    return skipped_as(seen.failure == Status::lost ? Skip::unfinished : Skip::primary_failed);
  if (const Doubt doubt = doubt_in(evidence); doubt != Doubt::none)
    return {.kind = Verdict::Kind::inconclusive, .doubt = doubt};
  return {.kind = Verdict::Kind::finding,
          .cause = shows_driver_at_fault(evidence) ? Cause::miscompile : Cause::unknown};
}

}  // namespace clshadow
