#pragma once

#include <optional>

#include "shadow/compare/envelope.h"
#include "shadow/compare/reordering.h"
#include "shadow/judge/baseline.h"
#include "shadow/model/doubt.h"

namespace clshadow {

// Rare orders and chaotic values may elude every sample, but not in numbers.
inline constexpr size_t kRareOneIn = 20;

// What the valid runs so far say of one view that differs.
class ViewJudge {
 public:
  // `judged` is the comparison's view at `whole`, or some of that view's fields.
  ViewJudge(const Baseline& baseline, size_t whole, View judged, const Values& differing,
            const Memory& candidate);
  ViewJudge(const ViewJudge&) = delete;
  ViewJudge& operator=(const ViewJudge&) = delete;
  ~ViewJudge() = default;

  void add_order(const Memory& sample);
  void add_noise(const Memory& sample);
  void add_liberties(const Memory& sample);
  // For when another view accounts for the few elements that no sample had in this one.
  void excuse_moved();

  [[nodiscard]] const Values& unexplained() const;
  // Why the unexplained values may be valid after all.
  [[nodiscard]] Doubt doubt() const;

  [[nodiscard]] bool has_floats() const;
  [[nodiscard]] size_t moved() const { return reordering_ ? reordering_->moved() : 0; }
  [[nodiscard]] bool moves_with_order() const { return moved() > 0; }
  [[nodiscard]] bool is_permutation() const {
    return moves_with_order() && reordering_->only_permutes();
  }
  [[nodiscard]] bool has_same_elements() const { return same_elements_; }

  const size_t index;
  const View view;
  // Values that are wrong in the light of another view.
  Values inconsistent;

 private:
  const Baseline& baseline_;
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

}  // namespace clshadow
