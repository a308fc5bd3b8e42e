#include "shadow/diagnose/judge.h"

#include <algorithm>
#include <cmath>

#include "shadow/compare/envelope.h"
#include "shadow/compare/reordering.h"
#include "shadow/diagnose/variation.h"

namespace clshadow {
namespace {

constexpr int kOrderSamples = 24;
constexpr int kNoiseSamples = 64;
// A fault leaves most of its values unexplained for good; rounding loses some with each sample.
constexpr int kSamplesWithoutProgress = 16;
// Rare orders and chaotic values may elude every sample, but not in numbers.
constexpr size_t kRareOneIn = 20;

// What is known so far of one view that differs.
class ViewTrial {
 public:
  ViewTrial(const Subject& subject, size_t index, Values differing, const Memory& candidate)
      : subject_(subject),
        view_(subject.comparison.views[index]),
        candidate_(candidate),
        differing_(differing),
        envelope_(view_, std::move(differing), view_.bytes(candidate),
                  view_.bytes(subject.shadow_memory())) {}

  void add_order(const Memory& sample) {
    if (!reordering_) reordering_.emplace(view_, subject_.shadow_memory());
    reordering_->add(sample);
    if (!reordering_->only_permutes() && has_floats()) envelope_.widen(view_.bytes(sample));
    out_of_place_ = reordering_->misplaced(differing_, candidate_);
    same_elements_ = reordering_->has_same_elements(candidate_);
  }

  void add_noise(const Memory& sample) {
    if (!is_permutation()) return envelope_.widen(view_.bytes(sample));
    if (same_elements_) return;
    // Rounding changed the elements too, so compare them in sorted order.
    if (!sorted_envelope_) {
      keys_ = common_slots(view_, candidate_, subject_.shadow_memory());
      sorted_candidate_ = sorted_slots(view_, candidate_, keys_);
      sorted_reference_ = sorted_slots(view_, subject_.shadow_memory(), keys_);
      sorted_envelope_.emplace(view_,
                               differing_values(view_, sorted_candidate_, sorted_reference_,
                                                subject_.comparison.leniency),
                               sorted_candidate_, sorted_reference_);
    }
    sorted_envelope_->widen(sorted_slots(view_, sample, keys_));
  }

  [[nodiscard]] const Values& unexplained() const {
    static const Values none;
    if (is_permutation()) {
      if (same_elements_) return out_of_place_;
      if (sorted_envelope_ && sorted_envelope_->unexplained().empty()) return none;
      return out_of_place_.empty() ? differing_ : out_of_place_;
    }
    const bool by_place = moves_with_order() && !has_floats() &&
                          out_of_place_.size() < envelope_.unexplained().size();
    return by_place ? out_of_place_ : envelope_.unexplained();
  }

  // Why the unexplained values may be valid after all.
  [[nodiscard]] Doubt doubt() const {
    const Values& left = unexplained();
    if (moves_with_order() && (is_permutation() ? same_elements_ : !has_floats())) {
      const auto unmoved = static_cast<size_t>(std::ranges::count_if(left, [&](const Value& value) {
        return is_permutation() || !reordering_->has_moved(value);
      }));
      if (unmoved * kRareOneIn <= reordering_->moved()) return Doubt::atomic_order;
    }
    const bool chaotic = !is_permutation() && envelope_.chaotic() == left.size() &&
                         (left.size() * kRareOneIn <= view_.elements() || left.size() == 1);
    return chaotic ? Doubt::chaotic : Doubt::none;
  }

 private:
  [[nodiscard]] bool has_floats() const {
    return std::ranges::any_of(view_.type.slots, is_floating, &Slot::scalar);
  }
  [[nodiscard]] bool moves_with_order() const { return reordering_ && reordering_->moved() > 0; }
  [[nodiscard]] bool is_permutation() const {
    return moves_with_order() && reordering_->only_permutes();
  }

  const Subject& subject_;
  const View& view_;
  const Memory& candidate_;
  const Values differing_;
  Envelope envelope_;
  std::optional<Reordering> reordering_;
  Values out_of_place_;
  bool same_elements_ = false;
  std::vector<Slot> keys_;
  std::string sorted_candidate_;
  std::string sorted_reference_;
  std::optional<Envelope> sorted_envelope_;
};

class Trial {
 public:
  Trial(const Subject& subject, const Memory& candidate, const Lab& lab, Judgement& judgement)
      : subject_(subject), variation_(subject, lab), judgement_(judgement) {
    for (size_t i = 0; i < judgement.wrong.by_view.size(); ++i) {
      const Rule* rule = subject.comparison.views[i].rule;
      if (!judgement.wrong.by_view[i].empty() && !(rule && rule->sets_tolerance()))
        views_.try_emplace(i, subject, i, judgement.wrong.by_view[i], candidate);
    }
  }

  void run(Effort effort) {
    const KernelFacts& facts = subject_.model->facts();
    const int patience = effort == Effort::brief ? 4 : kSamplesWithoutProgress;
    if (facts.atomics_show_order)
      sample(&Variation::reordered, &ViewTrial::add_order, kOrderSamples, patience);
    if (facts.computes_with_floats)
      sample(&Variation::perturbed, &ViewTrial::add_noise, kNoiseSamples, patience);
    conclude();
  }

 private:
  [[nodiscard]] size_t unexplained() const {
    size_t total = 0;
    for (const auto& [index, view] : views_) total += view.unexplained().size();
    return total;
  }

  void sample(std::optional<Memory> (Variation::*make)(int), void (ViewTrial::*add)(const Memory&),
              int most, int patience) {
    const size_t at_first = unexplained();
    int taken = 0;
    for (int i = 0; i < most && unexplained() > 0 && !variation_.exhausted(); ++i) {
      if (taken >= patience && unexplained() >= 8 && unexplained() * 2 > at_first) break;
      const std::optional<Memory> memory = (variation_.*make)(i);
      if (!memory) continue;
      ++taken;
      for (auto& [index, view] : views_) (view.*add)(*memory);
    }
    judgement_.samples += taken;
    const bool hardly_helped = taken >= 4 && unexplained() * 10 > at_first * 9;
    if (unexplained() > 0 && variation_.exhausted() && taken < patience && !hardly_helped)
      unmeasured_ = true;
  }

  void conclude() {
    Doubt doubt = Doubt::none;
    Mismatch certain = judgement_.wrong;
    for (const auto& [index, view] : views_) {
      judgement_.wrong.by_view[index] = view.unexplained();
      const Doubt view_doubt = view.unexplained().empty() ? Doubt::none
                               : unmeasured_              ? Doubt::not_measured
                                                          : view.doubt();
      certain.by_view[index] = view_doubt == Doubt::none ? view.unexplained() : Values();
      if (view_doubt != Doubt::none) doubt = view_doubt;
    }
    if (unmeasured_) judgement_.obstacle = variation_.problem();
    if (certain.empty())
      judgement_.doubt = doubt;
    else
      judgement_.wrong = std::move(certain);
  }

  const Subject& subject_;
  Variation variation_;
  Judgement& judgement_;
  std::map<size_t, ViewTrial> views_;
  bool unmeasured_ = false;
};

// With no types, words that are close when read as floats are all that can be told apart.
bool looks_like_rounding(const Subject& subject, const Mismatch& mismatch,
                         const Memory& candidate) {
  size_t close = 0;
  for (size_t i = 0; i < mismatch.by_view.size(); ++i) {
    const View& view = subject.comparison.views[i];
    if (mismatch.by_view[i].empty()) continue;
    if (view.rule && view.rule->sets_tolerance()) return false;
    if (view.type.size != sizeof(float) || view.image) return true;
    for (const Value& value : mismatch.by_view[i]) {
      const auto a = load<float>(&view.bytes(candidate)[value.offset]);
      const auto b = load<float>(&view.bytes(subject.shadow_memory())[value.offset]);
      // The low half of a double looks like anything, but the high half is then the same.
      const bool in_double =
          value.offset % 8 == 0 && value.offset + 8 <= view.size &&
          std::isnormal(load<double>(&view.bytes(candidate)[value.offset])) &&
          load<uint32_t>(&view.bytes(candidate)[value.offset + 4]) > 0x30000000 &&
          view.bytes(candidate).substr(value.offset + 4, 4) ==
              view.bytes(subject.shadow_memory()).substr(value.offset + 4, 4);
      if (in_double || (std::isnormal(a) && std::abs(a - b) < std::abs(a) / 100) ||
          (std::isnan(a) && std::isnan(b)))
        ++close;
    }
  }
  return close * 4 >= mismatch.count();
}

}  // namespace

Judgement judge(const Subject& subject, const Memory& candidate, const Lab& lab, Effort effort) {
  Judgement judgement{subject.comparison.compare(candidate, subject.shadow_memory())};
  if (judgement.agrees()) return judgement;
  if (subject.model->syntax())
    Trial(subject, candidate, lab, judgement).run(effort);
  else if (looks_like_rounding(subject, judgement.wrong, candidate))
    judgement.doubt = Doubt::no_types;
  return judgement;
}

}  // namespace clshadow
