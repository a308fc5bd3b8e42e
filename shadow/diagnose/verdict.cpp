#include "shadow/diagnose/verdict.h"

#include <algorithm>

namespace clshadow {

Verdict reach_verdict(const Evidence& evidence) {
  using enum Verdict::Kind;
  if (!evidence.faults.empty()) {
    const Fault& likeliest = *std::ranges::min_element(evidence.faults, {}, &Fault::cause);
    return {.kind = finding, .cause = likeliest.cause, .fault = &likeliest};
  }
  if (evidence.symptom == Evidence::Symptom::none || evidence.shadow_confirmed == Answer::no)
    return {};
  if (evidence.symptom == Evidence::Symptom::shadow_failed)
    return {.kind = skipped, .skip = Skip::shadow_crashed};
  const bool repeats = evidence.primary_repeats == Answer::yes;
  if (evidence.symptom == Evidence::Symptom::primary_failed && !repeats)
    return {.kind = skipped, .skip = Skip::primary_failed};
  if (evidence.undecided != Doubt::none) return {.kind = inconclusive, .doubt = evidence.undecided};
  if (evidence.may_be_a_rare_order && evidence.primary_repeats == Answer::no)
    return {.kind = inconclusive, .doubt = Doubt::atomic_order};
  if (evidence.contended && !repeats)
    return {.kind = inconclusive, .doubt = Doubt::concurrent_write};
  const bool is_driver =
      repeats && evidence.kernel_audited && evidence.shadow_confirmed == Answer::yes;
  return {.kind = finding, .cause = is_driver ? Cause::miscompile : Cause::unknown};
}

}  // namespace clshadow
