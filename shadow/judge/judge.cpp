#include "shadow/judge/judge.h"

#include "shadow/judge/explain_differences.h"
#include "shadow/judge/variation.h"

namespace clshadow {

Judgement judge(const Subject& subject, const Memory& candidate, const Runner& runner,
                Effort effort) {
  Mismatch differing = subject.comparison.compare(candidate, subject.shadow_memory());
  if (differing.empty()) return {std::move(differing)};
  const Memory before = memory_before(subject.launch());
  const Baseline baseline{.comparison = subject.comparison,
                          .before = before,
                          .reference = subject.shadow_memory(),
                          .facts = subject.model->facts(),
                          .can_vary = subject.model->syntax() ||
                                      (subject.model->has_types() && !subject.order_is_open()),
                          .order_is_open = subject.order_is_open()};
  Variation variation(subject, runner);
  return explain_differences(baseline, candidate, std::move(differing), variation, effort);
}

}  // namespace clshadow
