#include "shadow/judge/explain_differences.h"

#include <algorithm>
#include <array>
#include <list>

#include "shadow/compare/joint_reordering.h"
#include "shadow/judge/unmeasured.h"
#include "shadow/judge/view_judge.h"

namespace clshadow {
namespace {

constexpr int kOrderSamples = 24;
constexpr int kNoiseSamples = 64;
// A fault leaves most of its values unexplained for good; rounding loses some with each sample.
constexpr int kSamplesWithoutProgress = 16;
// Beyond those numbers, sampling goes on while it still explains values.
constexpr int kMostSamples = 256;
constexpr int kRecentSamples = 32;
// The rounding samples after which a run with liberties is due. Most launches need none by then.
constexpr std::array kLibertiesAfter{1, 2, 3, 7, 11, 15};

void merge_into(Values& values, const Values& more) {
  const auto middle = values.insert(values.end(), more.begin(), more.end());
  std::ranges::inplace_merge(values, middle, {}, &Value::offset);
}

// Shows samples to the views that differ, and sums up what they leave unexplained.
class LaunchJudge {
 public:
  LaunchJudge(const Baseline& baseline, const Memory& candidate, SampleSource& samples,
              Judgement& judgement)
      : baseline_(baseline), candidate_(candidate), samples_(samples), judgement_(judgement) {
    for (size_t i = 0; i < judgement.wrong.by_view.size(); ++i) {
      const View& view = baseline.comparison.views[i];
      // A view that agrees can still show that another, in another order, does not.
      const bool is_witness =
          baseline.order_is_open && !view.rule &&
          baseline.reference[view.allocation] != baseline.before[view.allocation];
      if (is_witness ||
          (!judgement.wrong.by_view[i].empty() && !(view.rule && view.rule->sets_tolerance())))
        views_.emplace_back(baseline, i, view, judgement.wrong.by_view[i], candidate);
    }
  }

  void run(Effort effort) {
    const KernelFacts& facts = baseline_.facts;
    const int patience = effort == Effort::brief ? 4 : kSamplesWithoutProgress;
    if (baseline_.order_is_open) sample(Change::order, patience);
    order_unmeasured_ = unmeasured_;
    if (facts.computes_with_floats) sample(Change::rounding, patience);
    conclude();
  }

 private:
  enum class Change : uint8_t { order, rounding };

  [[nodiscard]] size_t unexplained() const {
    size_t total = 0;
    for (const ViewJudge& view : views_) total += view.unexplained().size();
    return total;
  }

  // Only one counter keeps pairs together: two hand out their slots in different orders on a GPU.
  [[nodiscard]] std::optional<JointReordering::Holds> held_between(const ViewJudge& a,
                                                                   const ViewJudge& b) const {
    const KernelFacts& facts = baseline_.facts;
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
            found.emplace_back(*holds, a->view, b->view, baseline_.reference, candidate_);
    }
    for (ViewJudge& part : views_) part.inconsistent.clear();
    for (JointReordering& joint : *joint_) {
      joint.add(sample);
      for (ViewJudge& part : views_) {
        if (part.inconsistent.empty()) part.inconsistent = joint.broken(part.view);
        if (joint.vouches_for(part.view)) part.excuse_moved();
      }
    }
  }

  void add_order(const Memory& sample) {
    for (auto part = views_.begin(); part != views_.end();) {
      const bool was_intact = !part->moves_with_order() || part->is_permutation();
      part->add_order(sample);
      std::vector<View> parts;
      if (was_intact && part->moves_with_order() && !part->is_permutation())
        parts = split_by_order(part->view, baseline_.reference, sample);
      for (View& fields : parts)
        views_
            .emplace(part, baseline_, part->index, std::move(fields),
                     judgement_.wrong.by_view[part->index], candidate_)
            ->add_order(sample);
      if (!parts.empty() && joint_)
        std::erase_if(*joint_,
                      [&](const JointReordering& joint) { return joint.involves(part->view); });
      part = parts.empty() ? std::next(part) : views_.erase(part);
    }
  }

  void add_noise(const Memory& sample, int index) {
    for (ViewJudge& part : views_) part.add_noise(sample);
    const Leniency& leniency = baseline_.comparison.leniency;
    const auto* due = std::ranges::find(kLibertiesAfter, index);
    if (due == kLibertiesAfter.end() || !(leniency.finite_only || leniency.relaxed) ||
        unexplained() == 0)
      return;
    if (const auto memory =
            samples_.with_liberties(static_cast<int>(due - kLibertiesAfter.begin())))
      for (ViewJudge& part : views_) part.add_liberties(*memory);
  }

  void sample(Change change, int patience) {
    const bool reorders = change == Change::order;
    const int usual = reorders ? kOrderSamples : kNoiseSamples;
    const size_t at_first = unexplained();
    int taken = 0;
    for (int i = 0, most = usual; i < most && unexplained() > 0 && !samples_.exhausted(); ++i) {
      if (taken >= patience && unexplained() >= 8 && unexplained() * 2 > at_first) break;
      const std::optional<Memory> memory = reorders ? samples_.reordered(i) : samples_.perturbed(i);
      if (!memory) continue;
      ++taken;
      const size_t before = unexplained();
      if (reorders)
        add_order(*memory);
      else
        add_noise(*memory, i);
      if (baseline_.order_is_open) compare_views_jointly(*memory);
      if (unexplained() < before && !reorders)
        most = std::clamp(i + kRecentSamples, most, kMostSamples);
    }
    judgement_.samples += taken;
    const bool hardly_helped = taken >= 4 && unexplained() * 10 > at_first * 9;
    if (unexplained() > 0 && samples_.exhausted() && taken < patience && !hardly_helped)
      unmeasured_ = true;
  }

  // Those of `left` that the missing samples could not have explained.
  [[nodiscard]] Values beyond_measure(const ViewJudge& part, const Values& left) const {
    return wrong_in_any_case(baseline_, candidate_, baseline_.comparison.views[part.index], left,
                             order_unmeasured_ || part.moves_with_order());
  }

  void conclude() {
    Doubt doubt = Doubt::none;
    size_t reordered = 0;
    bool order_reaches_them = false;
    for (const ViewJudge& part : views_) judgement_.wrong.by_view[part.index].clear();
    Mismatch certain = judgement_.wrong;
    for (const ViewJudge& part : views_) {
      const Values left =
          values_within(baseline_.comparison.views[part.index], part.view, part.unexplained());
      reordered += part.moved();
      order_reaches_them =
          order_reaches_them ||
          (!left.empty() &&
           (part.moves_with_order() ||
            (part.view.is_argument ? baseline_.facts.parameters[part.view.arg].has_atomics
                                   : baseline_.facts.has_atomics)));
      merge_into(judgement_.wrong.by_view[part.index], left);
      if (left.empty()) continue;
      // Floats that are read as words seem far apart where they differ in sign.
      const bool may_be_floats = !part.view.is_typed && baseline_.facts.computes_with_floats;
      if (part.doubt() == Doubt::none)
        merge_into(certain.by_view[part.index],
                   unmeasured_ || may_be_floats ? beyond_measure(part, left) : left);
      doubt = unmeasured_ ? Doubt::not_measured : std::max(doubt, part.doubt());
      if (doubt == Doubt::none && may_be_floats) doubt = Doubt::no_types;
    }
    if (unmeasured_) judgement_.obstacle = samples_.problem();
    judgement_.unmeasured = unmeasured_ && !judgement_.wrong.empty();
    if (certain.empty())
      judgement_.doubt = doubt;
    else
      judgement_.wrong = std::move(certain);
    judgement_.may_be_a_rare_order =
        (order_reaches_them && judgement_.wrong.count() * kRareOneIn <= reordered) ||
        (baseline_.order_is_open && baseline_.facts.atomics_interleave);
  }

  const Baseline& baseline_;
  const Memory& candidate_;
  SampleSource& samples_;
  Judgement& judgement_;
  std::list<ViewJudge> views_;
  std::optional<std::vector<JointReordering>> joint_;
  bool unmeasured_ = false;
  bool order_unmeasured_ = false;
};

// For a kernel of which there are no samples.
void judge_by_size(const Baseline& baseline, const Memory& candidate, Judgement& judgement) {
  Mismatch certain;
  for (size_t i = 0; i < judgement.wrong.by_view.size(); ++i)
    certain.by_view.push_back(wrong_in_any_case(baseline, candidate, baseline.comparison.views[i],
                                                judgement.wrong.by_view[i],
                                                baseline.order_is_open));
  // Without floats or atomics, every valid run gives the same.
  judgement.unmeasured = baseline.facts.computes_with_floats || baseline.order_is_open;
  if (!certain.empty())
    judgement.wrong = std::move(certain);
  else if (!judgement.wrong.empty())
    judgement.doubt = std::ranges::all_of(baseline.comparison.views, &View::is_typed)
                          ? Doubt::not_measured
                          : Doubt::no_types;
}

}  // namespace

Judgement explain_differences(const Baseline& baseline, const Memory& candidate, Mismatch differing,
                              SampleSource& samples, Effort effort) {
  Judgement judgement{std::move(differing)};
  if (baseline.can_vary)
    LaunchJudge(baseline, candidate, samples, judgement).run(effort);
  else
    judge_by_size(baseline, candidate, judgement);
  return judgement;
}

}  // namespace clshadow
