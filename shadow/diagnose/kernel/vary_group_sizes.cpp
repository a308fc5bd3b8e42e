// Asks whether the output depends on a size that the driver chose: the local size where the host
// gave none, or the width of a sub-group.

#include "shadow/diagnose/experiments.h"
#include "shadow/judge/judge.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

// Two other widths, and another height. Smaller sizes stay within whatever local memory the kernel
// has.
std::vector<Triple> other_sizes(const Range& range, bool has_local_memory) {
  constexpr uint64_t kLargestGroup = 1024;
  std::vector<Triple> sizes;
  for (const size_t d : {0, 1}) {
    const size_t most = sizes.size() + 2 - d;
    for (const uint64_t side :
         std::array<uint64_t, 10>{range.local[d] / 2, 64, 32, 256, 16, 8, 4, 3, 2, 1}) {
      Triple size = range.local;
      size[d] = side;
      if (side > 0 && side != range.local[d] && range.global[d] % side == 0 &&
          sizes.size() < most &&
          (side < range.local[d] || (!has_local_memory && volume(size) <= kLargestGroup)))
        sizes.push_back(size);
    }
  }
  return sizes;
}

void vary_local_size(Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  const KernelFacts& facts = subject.model->facts();
  const Range& range = subject.launch().range;
  // The shadow replayed with the primary's size, so this cannot explain a difference.
  if (range.local_size != LocalSize::probed || !subject.wrong.empty()) return;
  for (const Triple& size : other_sizes(range, facts.has_barriers)) {
    Launch launch = subject.with(subject.reference.program);
    launch.range.local = size;
    const Outcome other = inquiry.runner.on_shadow(subject, launch).outcome;
    if (!other.completed()) continue;
    const Judgement judgement = judge(subject, other.after, inquiry.runner);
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
  // The lanes count themselves: PoCL 5.0 crashes on a kernel that only asks.
  const auto probe_like = [&](const Program& program) {
    const Unit unit{
        "__kernel void width(__global uint* out) { atomic_max(out, sub_group_reduce_add(1u)); }\n",
        program.units[0].options};
    return with_output({.kernel = "width",
                        .program = program_of(unit),
                        .primary = subject.launch().primary,
                        .range = subject.launch().range},
                       1);
  };
  const auto primary = output_words(
      inquiry.runner.on_primary(subject, probe_like(*subject.model->portable())).outcome);
  const auto shadow = output_words(
      inquiry.runner.on_shadow(subject, probe_like(*subject.reference.program)).outcome);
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
