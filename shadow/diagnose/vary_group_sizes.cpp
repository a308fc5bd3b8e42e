// Asks whether the output depends on a size that the driver chose: the local size where the host
// gave none, or the width of a sub-group.

#include "shadow/diagnose/experiments.h"
#include "shadow/diagnose/judge.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

// Smaller sizes stay within whatever local memory the kernel has.
std::vector<uint64_t> other_widths(const Range& range, bool has_local_memory) {
  std::vector<uint64_t> widths;
  for (const uint64_t width : std::array<uint64_t, 8>{range.local[0] / 2, 64, 32, 256, 16, 8, 2, 1})
    if (width > 0 && width != range.local[0] && range.global[0] % width == 0 && widths.size() < 2 &&
        (width < range.local[0] || !has_local_memory))
      widths.push_back(width);
  return widths;
}

void vary_local_size(Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  const KernelFacts& facts = subject.model->facts();
  const Range& range = subject.launch().range;
  // The shadow replayed with the primary's size, so this cannot explain a difference.
  if (range.local_size != LocalSize::probed || !subject.wrong.empty()) return;
  for (const uint64_t width : other_widths(range, facts.has_barriers)) {
    Launch launch = subject.with(subject.reference.program);
    launch.range.local[0] = width;
    const Outcome other = inquiry.lab.on_shadow(subject, launch).outcome;
    if (!other.completed()) continue;
    const Judgement judgement = judge(subject, other.after, inquiry.lab);
    if (!judgement.differs()) continue;
    return inquiry.add_fault(
        Cause::device_dependent,
        cat("the host gives no local size and the driver chose ",
            coordinates(range.local, range.dimensions), "; with ",
            coordinates(launch.range.local, range.dimensions), ", ",
            counted(judgement.wrong.count(), "value"), " of the output would change"),
        "Pass a local size or declare reqd_work_group_size, or use get_local_size in place of a "
        "constant.",
        facts.group_uses);
  }
}

void compare_sub_group_widths(Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  const std::vector<Place>& uses = subject.model->facts().sub_group_uses;
  if (uses.empty() || subject.wrong.empty()) return;
  const Unit unit{"__kernel void width(__global uint* out) { *out = get_max_sub_group_size(); }\n",
                  subject.model->portable()->units[0].options};
  const Launch probe = with_output({.kernel = "width",
                                    .program = program_of(unit),
                                    .primary = subject.launch().primary,
                                    .range = subject.launch().range},
                                   1);
  const auto primary = output_words(inquiry.lab.on_primary(subject, probe).outcome);
  const auto shadow = output_words(inquiry.lab.on_shadow(subject, probe).outcome);
  if (primary.empty() || shadow.empty())
    inquiry.evidence.undecided = Doubt::sub_group_width;
  else if (primary != shadow)
    inquiry.add_fault(Cause::device_dependent,
                      cat("the kernel uses sub-groups, which are ", primary[0],
                          " wide on the application's device and ", shadow[0],
                          " wide on the shadow, and the outputs differ"),
                      "Use get_sub_group_size and get_num_sub_groups in place of constants.", uses);
}

}  // namespace

void vary_group_sizes(Inquiry& inquiry) {
  vary_local_size(inquiry);
  compare_sub_group_widths(inquiry);
}

}  // namespace clshadow
