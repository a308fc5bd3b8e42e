// Moves the buffers. Values that are made from their addresses differ on every device.

#include "shadow/diagnose/experiments.h"

namespace clshadow {

void vary_addresses(Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  const KernelFacts& facts = subject.model->facts();
  if (subject.wrong.empty() || !facts.makes_numbers_of_pointers || facts.atomics_show_order) return;
  const Outcome moved = inquiry.runner.moved_on_shadow(subject, Placement::guard_before).outcome;
  // The upper half of an address that is stored as two words may stay.
  if (moved.completed() &&
      subject.comparison.among(subject.wrong, moved.after, subject.shadow_memory()).count() * 2 >=
          subject.wrong.count())
    inquiry.evidence.undecided = Doubt::addresses;
}

}  // namespace clshadow
