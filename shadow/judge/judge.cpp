#include "shadow/judge/judge.h"

#include <algorithm>
#include <cmath>
#include <list>

#include "shadow/compare/joint_reordering.h"
#include "shadow/judge/variation.h"
#include "shadow/judge/view_trial.h"

namespace clshadow {
namespace {

constexpr int kOrderSamples = 24;
constexpr int kNoiseSamples = 64;
// A fault leaves most of its values unexplained for good; rounding loses some with each sample.
constexpr int kSamplesWithoutProgress = 16;
// Beyond those numbers, sampling goes on while it still explains values.
constexpr int kMostSamples = 256;
constexpr int kRecentSamples = 32;

void merge_into(Values& values, const Values& more) {
  const auto middle = values.insert(values.end(), more.begin(), more.end());
  std::ranges::inplace_merge(values, middle, {}, &Value::offset);
}

class Trial {
 public:
  Trial(const Subject& subject, const Memory& candidate, const Runner& runner, Judgement& judgement)
      : subject_(subject),
        candidate_(candidate),
        variation_(subject, runner),
        judgement_(judgement) {
    for (size_t i = 0; i < judgement.wrong.by_view.size(); ++i) {
      const View& view = subject.comparison.views[i];
      // A view that agrees can still show that another, in another order, does not.
      const bool is_witness = subject.order_is_open() && !view.rule &&
                              subject.shadow_memory()[view.allocation] !=
                                  subject.launch().allocations[view.allocation].before;
      if (is_witness ||
          (!judgement.wrong.by_view[i].empty() && !(view.rule && view.rule->sets_tolerance())))
        views_.emplace_back(subject, i, view, judgement.wrong.by_view[i], candidate);
    }
  }

  void run(Effort effort) {
    const KernelFacts& facts = subject_.model->facts();
    const int patience = effort == Effort::brief ? 4 : kSamplesWithoutProgress;
    if (subject_.order_is_open()) sample(Change::order, patience);
    if (facts.computes_with_floats) sample(Change::rounding, patience);
    conclude();
  }

 private:
  enum class Change : uint8_t { order, rounding };

  [[nodiscard]] size_t unexplained() const {
    size_t total = 0;
    for (const ViewTrial& view : views_) total += view.unexplained().size();
    return total;
  }

  // Only one counter keeps pairs together: two hand out their slots in different orders on a GPU.
  [[nodiscard]] std::optional<JointReordering::Holds> held_between(const ViewTrial& a,
                                                                   const ViewTrial& b) const {
    const KernelFacts& facts = subject_.model->facts();
    if (!a.moves_with_order() || !b.moves_with_order() || facts.atomics_end_loops)
      return std::nullopt;
    if (a.is_permutation() && b.is_permutation() && a.has_same_elements() &&
        b.has_same_elements() && a.view.elements() == b.view.elements() && facts.has_one_counter)
      return JointReordering::Holds::pairs;
    if (!a.is_permutation() && !b.is_permutation() && !a.has_floats() && !b.has_floats())
      return JointReordering::Holds::elements;
    return std::nullopt;
  }

  void compare_views_jointly(const Memory& sample) {
    if (!joint_) {
      std::vector<JointReordering>& found = joint_.emplace();
      for (auto a = views_.begin(); a != views_.end(); ++a)
        for (auto b = std::next(a); b != views_.end(); ++b)
          if (const auto holds = held_between(*a, *b))
            found.emplace_back(*holds, a->view, b->view, subject_.shadow_memory(), candidate_);
    }
    for (ViewTrial& trial : views_) trial.inconsistent.clear();
    for (JointReordering& joint : *joint_) {
      joint.add(sample);
      for (ViewTrial& trial : views_) {
        if (trial.inconsistent.empty()) trial.inconsistent = joint.broken(trial.view);
        if (joint.vouches_for(trial.view)) trial.excuse_moved();
      }
    }
  }

  void add_order(const Memory& sample) {
    for (auto trial = views_.begin(); trial != views_.end();) {
      const bool was_intact = !trial->moves_with_order() || trial->is_permutation();
      trial->add_order(sample);
      std::vector<View> parts;
      if (was_intact && trial->moves_with_order() && !trial->is_permutation())
        parts = split_by_order(trial->view, subject_.shadow_memory(), sample);
      for (View& part : parts)
        views_
            .emplace(trial, subject_, trial->index, std::move(part),
                     judgement_.wrong.by_view[trial->index], candidate_)
            ->add_order(sample);
      if (!parts.empty() && joint_)
        std::erase_if(*joint_,
                      [&](const JointReordering& joint) { return joint.involves(trial->view); });
      trial = parts.empty() ? std::next(trial) : views_.erase(trial);
    }
  }

  void sample(Change change, int patience) {
    const bool reorders = change == Change::order;
    const int usual = reorders ? kOrderSamples : kNoiseSamples;
    const size_t at_first = unexplained();
    int taken = 0;
    for (int i = 0, most = usual; i < most && unexplained() > 0 && !variation_.exhausted(); ++i) {
      if (taken >= patience && unexplained() >= 8 && unexplained() * 2 > at_first) break;
      const std::optional<Memory> memory =
          reorders ? variation_.reordered(i) : variation_.perturbed(i);
      if (!memory) continue;
      ++taken;
      const size_t before = unexplained();
      if (reorders)
        add_order(*memory);
      else
        for (ViewTrial& view : views_) view.add_noise(*memory);
      if (subject_.order_is_open()) compare_views_jointly(*memory);
      if (unexplained() < before && !reorders)
        most = std::clamp(i + kRecentSamples, most, kMostSamples);
    }
    judgement_.samples += taken;
    const bool hardly_helped = taken >= 4 && unexplained() * 10 > at_first * 9;
    if (unexplained() > 0 && variation_.exhausted() && taken < patience && !hardly_helped)
      unmeasured_ = true;
  }

  void conclude() {
    Doubt doubt = Doubt::none;
    size_t reordered = 0;
    bool order_reaches_them = false;
    for (const ViewTrial& trial : views_) judgement_.wrong.by_view[trial.index].clear();
    Mismatch certain = judgement_.wrong;
    for (const ViewTrial& trial : views_) {
      const Values left =
          values_within(subject_.comparison.views[trial.index], trial.view, trial.unexplained());
      reordered += trial.moved();
      order_reaches_them =
          order_reaches_them ||
          (!left.empty() && (trial.moves_with_order() ||
                             subject_.model->facts().parameters[trial.view.arg].has_atomics));
      const Doubt view_doubt = unmeasured_ && !left.empty() ? Doubt::not_measured : trial.doubt();
      merge_into(judgement_.wrong.by_view[trial.index], left);
      if (view_doubt == Doubt::none)
        merge_into(certain.by_view[trial.index], left);
      else
        doubt = view_doubt;
    }
    if (unmeasured_) judgement_.obstacle = variation_.problem();
    if (certain.empty())
      judgement_.doubt = doubt;
    else
      judgement_.wrong = std::move(certain);
    judgement_.may_be_a_rare_order =
        order_reaches_them && judgement_.wrong.count() * kRareOneIn <= reordered;
  }

  const Subject& subject_;
  const Memory& candidate_;
  Variation variation_;
  Judgement& judgement_;
  std::list<ViewTrial> views_;
  std::optional<std::vector<JointReordering>> joint_;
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

Judgement judge(const Subject& subject, const Memory& candidate, const Runner& runner,
                Effort effort) {
  Judgement judgement{subject.comparison.compare(candidate, subject.shadow_memory())};
  if (judgement.agrees()) return judgement;
  if (subject.model->syntax())
    Trial(subject, candidate, runner, judgement).run(effort);
  else if (looks_like_rounding(subject, judgement.wrong, candidate))
    judgement.doubt = Doubt::no_types;
  return judgement;
}

}  // namespace clshadow
