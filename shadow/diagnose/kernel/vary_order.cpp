// Runs the work-items and groups in other orders. A kernel without races cannot tell.

#include <algorithm>

#include "shadow/diagnose/experiments.h"
#include "shadow/model/text.h"

namespace clshadow {

void vary_order(Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  const KernelFacts& facts = subject.model->facts();
  // With these the order shows by design.
  if (!subject.model->syntax() || facts.atomics_show_order || !facts.sub_group_uses.empty() ||
      facts.has_async_copies)
    return;
  const AuditPrograms* audit = inquiry.evidence.kernel_audited ? subject.model->audit() : nullptr;
  const bool has_images = std::ranges::any_of(
      subject.comparison.views, [](const View& view) { return view.image.has_value(); });
  if (inquiry.traced_everything && !inquiry.doubtful_race && !inquiry.has_fault(Cause::data_race) &&
      !has_images)
    return;
  // Only the audited form starts with local memory filled, which an unset read must not upset.
  if (!audit) return;

  const auto run = [&](uint32_t order) {
    const ControlBlock control(subject.launch(), {.order_seed = order});
    return inquiry.runner.on_serial_shadow(subject, subject.in_groups(audit->traced), control)
        .outcome;
  };
  const Outcome forward = run(0);
  for (uint32_t order = 1; forward.completed() && order <= 3; ++order) {
    const Outcome other = run(order);
    const size_t changed =
        other.completed() ? subject.comparison.compare(forward.after, other.after).count() : 0;
    if (changed == 0) continue;
    const std::string what = cat(counted(changed, "value"),
                                 " of the output changed when the work-items ran in another order");
    if (inquiry.doubtful_race) inquiry.evidence.faults.push_back(*inquiry.doubtful_race);
    if (inquiry.has_fault(Cause::data_race))
      inquiry.evidence.facts.push_back(cat("On the shadow, ", what, '.'));
    else
      inquiry.add_fault(
          Cause::data_race, what,
          "Look for memory that one work-item writes and another uses, with no barrier between.",
          {});
    return;
  }
}

}  // namespace clshadow
