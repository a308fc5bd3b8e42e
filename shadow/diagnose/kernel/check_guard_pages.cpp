// Puts each buffer against a page that cannot be touched. Unlike the trace, this covers a launch
// of any size at full speed, but it cannot name the line.

#include <algorithm>

#include "shadow/diagnose/experiments.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

void report_overrun(Inquiry& inquiry, const Overrun& overrun, std::string_view verb) {
  const Subject& subject = inquiry.subject;
  const auto view =
      std::ranges::find(subject.comparison.views, overrun.allocation, &View::allocation);
  if (view == subject.comparison.views.end()) return;
  inquiry.add_fault(
      Cause::out_of_bounds,
      cat("the kernel ", verb, " offset ", overrun.offset - static_cast<int64_t>(view->offset),
          " of `", view->name, "`, which has ", counted(view->size, "byte")),
      "Check the index and its guard against the size, or make the buffer larger.", {});
}

}  // namespace

void check_guard_pages(Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  if (inquiry.has_fault(Cause::out_of_bounds)) return;
  if (!subject.shadow.overruns.empty())
    return report_overrun(inquiry, subject.shadow.overruns[0], "writes to");
  if (inquiry.traced_everything && !subject.model->facts().has_async_copies) return;
  for (const Placement placement : {Placement::guard_behind, Placement::guard_before}) {
    const RunResult result = inquiry.runner.moved_on_shadow(subject, placement);
    if (!result.overruns.empty()) return report_overrun(inquiry, result.overruns[0], "touches");
  }
}

}  // namespace clshadow
