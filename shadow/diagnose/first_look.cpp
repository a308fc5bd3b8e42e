#include "shadow/diagnose/first_look.h"

#include "shadow/model/text.h"

namespace clshadow {

FirstLook take_first_look(Subject& subject, const Runner& runner, Effort effort) {
  using enum Evidence::Symptom;
  if (!subject.capture.outcome.completed()) return {{.symptom = primary_failed}};
  if (!subject.shadow.outcome.completed()) return {{.symptom = shadow_failed}};
  Judgement judgement = judge(subject, subject.primary_memory(), runner, effort);
  if (judgement.agrees()) return {};
  subject.wrong = std::move(judgement.wrong);
  Evidence evidence{.symptom = outputs_differ,
                    .undecided = subject.lacks_local_size() ? Doubt::local_size : judgement.doubt,
                    .may_be_a_rare_order = judgement.may_be_a_rare_order};
  if (judgement.samples > 0 && evidence.undecided == Doubt::none)
    evidence.facts.push_back(
        cat("None of ", judgement.samples,
            " runs with the rounding and order that OpenCL permits moved these values as far."));
  return {std::move(evidence), std::move(judgement.obstacle)};
}

}  // namespace clshadow
