#include "shadow/reproduce/shrink.h"

#include "shadow/reproduce/expectation.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

bool can_slice(const Subject& subject, const Range& whole) {
  const KernelFacts& facts = subject.model->facts();
  return has_uniform_groups(whole) && subject.model->syntax() && !facts.atomics_show_order &&
         !(subject.launch().range.local_size == LocalSize::unknown &&
           facts.depends_on_local_size());
}

class Shrinker {
 public:
  Shrinker(TestCase& test, const Subject& subject, const Runner& runner, const Range& whole)
      : test_(test),
        subject_(subject),
        runner_(runner),
        whole_(whole),
        prelude_(slice_prelude(whole)),
        for_primary_(with_prelude(*subject.launch().program, prelude_)),
        for_shadow_(with_prelude(*subject.reference.program, prelude_)),
        box_{{}, whole.groups()} {}

  // Cuts ever thinner slabs off either end of each dimension.
  void run() {
    for (size_t d = 3; d-- > 0;)
      for (uint64_t slab = box_.count[d] / 2; slab > 0 && runner_.has_time();)
        slab = cut(d, slab) ? std::min(slab, box_.count[d] / 2) : slab / 2;
  }

 private:
  bool cut(size_t dimension, uint64_t slab) {
    Box low = box_;
    low.count[dimension] -= slab;
    Box high = low;
    high.first[dimension] += slab;
    return try_box(low) || try_box(high);
  }

  // Only values that the shadow still gets right with these groups alone can be checked.
  bool try_box(const Box& box) {
    Launch launch = subject_.with(for_shadow_);
    launch.range = range_of(box, whole_);
    const Outcome shadow = runner_.on_shadow(subject_, launch).outcome;
    if (!shadow.completed()) return false;
    Expectation narrowed = met_by(shadow.after, test_.expectation);
    launch.program = for_primary_;
    const Outcome primary = runner_.on_primary(subject_, launch).outcome;
    if (!primary.completed() || !shows_fault(primary.after, narrowed)) return false;
    box_ = box;
    test_.range = launch.range;
    test_.slice_prelude = prelude_;
    test_.expectation = std::move(narrowed);
    return true;
  }

  TestCase& test_;
  const Subject& subject_;
  const Runner& runner_;
  Range whole_;
  std::string prelude_;
  SharedProgram for_primary_;
  SharedProgram for_shadow_;
  Box box_;
};

}  // namespace

void shrink(TestCase& test, const Subject& subject, const Runner& runner) {
  const Range whole = with_groups(subject.launch().range);
  if (can_slice(subject, whole)) Shrinker(test, subject, runner, whole).run();
}

}  // namespace clshadow
