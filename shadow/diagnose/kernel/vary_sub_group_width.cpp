// Sub-groups are from 8 to 64 work-items wide, as each device and compiler chooses.

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/diagnose/wording.h"
#include "shadow/judge/judge.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

// A sum over another width only rounds differently.
bool differ_beyond_rounding(const Subject& subject, const EngineReport& a, const EngineReport& b,
                            const Runner& runner) {
  if (subject.comparison.compare(a.after, b.after).empty()) return true;
  return subject.shadow.outcome.completed() &&
         (judge(subject, a.after, runner).differs() || judge(subject, b.after, runner).differs());
}

Fault width_fault(const Subject& subject, std::string what, std::vector<Place> places) {
  const std::vector<Place>& uses = subject.model->facts().sub_group_uses;
  places.insert(places.begin() + (places.empty() ? 0 : 1), uses.begin(), uses.end());
  return {Cause::device_dependent, std::move(what),
          "Use get_sub_group_size and get_num_sub_groups in place of constants, or fix the width "
          "with intel_reqd_sub_group_size.",
          std::move(places)};
}

}  // namespace

KernelResult vary_sub_group_width(const Subject& subject, const EngineReport& first,
                                  const Runner& runner) {
  if (!first.width_matters) return {};
  const uint32_t usual = EngineOptions{}.sub_group_width;
  const std::vector<Fault> at_usual = certain_faults(subject, first);
  if (at_usual.empty() && !first.completed) return {.gap = first.gap};
  KernelResult result;
  for (const uint32_t width : {8U, 16U, 64U}) {
    const EngineReport other = runner.on_engine(subject, {.sub_group_width = width});
    const std::vector<Fault> faults = certain_faults(subject, other);
    if (faults.empty() && !other.completed) {
      result.gap = other.gap;
    } else if (faults.empty() != at_usual.empty()) {
      const Fault& fault = faults.empty() ? at_usual[0] : faults[0];
      return {{width_fault(subject,
                           cat("with sub-groups ", faults.empty() ? usual : width,
                               " wide, but not ", faults.empty() ? width : usual, ", ", fault.what),
                           fault.places)}};
    } else if (faults.empty()) {
      if (const std::string change = change_between(subject, first, other);
          !change.empty() && differ_beyond_rounding(subject, first, other, runner))
        return {{width_fault(subject,
                             cat("the output depends on the width of sub-groups: from ", usual,
                                 " to ", width, ", ", change),
                             {})}};
    }
  }
  return result;
}

}  // namespace clshadow
