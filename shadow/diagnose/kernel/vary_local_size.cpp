// Asks whether the output depends on the local size, where the host left that to the driver.

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/diagnose/wording.h"
#include "shadow/judge/judge.h"
#include "shadow/model/text.h"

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

}  // namespace

KernelResult vary_local_size(const Subject& subject, const Runner& runner) {
  const KernelFacts& facts = subject.model->facts();
  const Range& range = subject.launch().range;
  // The shadow replayed with the primary's size, so this cannot explain a difference.
  if (range.local_size != LocalSize::probed || subject.differs()) return {};
  for (const Triple& size : other_sizes(range, facts.has_barriers)) {
    Launch launch = subject.with(subject.reference.program);
    launch.range.local = size;
    const Outcome other = runner.on_shadow(subject, launch).outcome;
    if (!other.completed()) continue;
    const Judgement judgement = judge(subject, other.after, runner);
    if (!judgement.differs()) continue;
    return {
        {{Cause::device_dependent,
          cat("the host gives no local size and the driver chose ",
              coordinates(range.local, range.dimensions), "; with ",
              coordinates(launch.range.local, range.dimensions), ", ",
              counted(judgement.wrong.count(), "value"), " of the output would change"),
          "Pass a local size or declare reqd_work_group_size, or use get_local_size in place of a "
          "constant.",
          facts.group_uses}}};
  }
  return {};
}

}  // namespace clshadow
