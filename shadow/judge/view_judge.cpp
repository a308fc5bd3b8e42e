#include "shadow/judge/view_judge.h"

#include <algorithm>

namespace clshadow {

ViewJudge::ViewJudge(const Baseline& baseline, size_t whole, View judged, const Values& differing,
                     const Memory& candidate)
    : index(whole),
      view(std::move(judged)),
      baseline_(baseline),
      candidate_(candidate),
      differing_(values_within(view, baseline.comparison.views[index], differing)),
      envelope_(view, differing_, view.bytes(candidate), view.bytes(baseline.reference),
                baseline.comparison.leniency.finite_only) {}

bool ViewJudge::has_floats() const {
  return std::ranges::any_of(view.type.slots, is_floating, &Slot::scalar);
}

void ViewJudge::add_order(const Memory& sample) {
  if (!reordering_) {
    reordering_.emplace(view, baseline_.reference);
    same_elements_ = reordering_->has_same_elements(candidate_);
  }
  reordering_->add(sample);
  if (!reordering_->only_permutes() && has_floats()) envelope_.widen(view.bytes(sample));
  out_of_place_ = reordering_->misplaced(differing_, candidate_);
}

void ViewJudge::excuse_moved() {
  if (out_of_place_.size() * kRareOneIn > moved() || !reordering_->moves_freely()) return;
  std::erase_if(out_of_place_, [&](const Value& value) { return reordering_->has_moved(value); });
}

void ViewJudge::add_noise(const Memory& sample) {
  if (!is_permutation()) return envelope_.widen(view.bytes(sample));
  if (same_elements_) return;
  // Rounding changed the elements too, so compare them in sorted order.
  if (!sorted_envelope_) {
    keys_ = common_slots(view, candidate_, baseline_.reference);
    sorted_candidate_ = sorted_slots(view, candidate_, keys_);
    sorted_reference_ = sorted_slots(view, baseline_.reference, keys_);
    sorted_envelope_.emplace(
        view,
        differing_values(view, sorted_candidate_, sorted_reference_, baseline_.comparison.leniency),
        sorted_candidate_, sorted_reference_, baseline_.comparison.leniency.finite_only);
  }
  sorted_envelope_->widen(sorted_slots(view, sample, keys_));
}

void ViewJudge::add_liberties(const Memory& sample) {
  if (!is_permutation()) envelope_.match(view.bytes(sample));
}

const Values& ViewJudge::unexplained() const {
  static const Values none;
  if (!inconsistent.empty()) return inconsistent;
  if (is_permutation()) {
    if (same_elements_) return out_of_place_;
    if (sorted_envelope_ && sorted_envelope_->unexplained().empty()) return none;
    return out_of_place_.empty() ? differing_ : out_of_place_;
  }
  const bool by_place =
      moves_with_order() && !has_floats() && out_of_place_.size() < envelope_.unexplained().size();
  return by_place ? out_of_place_ : envelope_.unexplained();
}

Doubt ViewJudge::doubt() const {
  const Values& left = unexplained();
  if (left.empty() || !inconsistent.empty()) return Doubt::none;
  // The shadow lets one work-item take every job, where a GPU shares them out.
  if (moves_with_order() && baseline_.facts.atomics_end_loops) return Doubt::atomic_order;
  if (baseline_.facts.atomics_interleave && reordering_ &&
      (same_elements_ || (moves_with_order() && !is_permutation() && !has_floats())))
    return Doubt::atomic_order;
  if (moves_with_order() && (is_permutation() ? same_elements_ : !has_floats())) {
    const auto unmoved = static_cast<size_t>(std::ranges::count_if(left, [&](const Value& value) {
      return is_permutation() || !reordering_->has_moved(value);
    }));
    if (unmoved * kRareOneIn <= reordering_->moved()) return Doubt::atomic_order;
  }
  const bool are_few = left.size() * kRareOneIn <= view.elements() || left.size() == 1;
  const bool chaotic = envelope_.are_chaotic() || envelope_.may_be_rare_jumps();
  return !is_permutation() && are_few && chaotic ? Doubt::chaotic : Doubt::none;
}

}  // namespace clshadow
