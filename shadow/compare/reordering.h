#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "shadow/compare/comparison.h"

namespace clshadow {

// A hash of each element's values.
std::vector<uint64_t> fingerprints(const View& view, const Memory& memory);
uint64_t paired(uint64_t first, uint64_t second);

// The view's whole elements in the order of their values.
std::string sorted_elements(const View& view, const Memory& memory);
// Elements sorted by `keys`, and each other slot sorted by itself among those with equal keys.
// Rounding in those slots cannot upset this order as it can an order of whole elements.
std::string sorted_slots(const View& view, const Memory& memory, const std::vector<Slot>& keys);
// The slots that hold exactly the same values in both, in whatever order; integers first.
std::vector<Slot> common_slots(const View& view, const Memory& a, const Memory& b);

// Fields that stay in place, as a record's own index does, or whose very values depend on the
// order, as a list's links do, hide that the rest are only permuted. Gives a view for each group of
// fields that moves as one, or nothing if there is only one.
std::vector<View> split_by_order(const View& view, const Memory& reference, const Memory& sample);
// Those of `values` that both views have, as `to` numbers them.
Values values_within(const View& to, const View& from, Values values);

// What stays the same in one view when the kernel's atomics happen in other orders.
class Reordering {
 public:
  Reordering(const View& view, const Memory& reference);

  void add(const Memory& sample);
  // How many elements differed from the reference in some sample.
  [[nodiscard]] size_t moved() const { return moved_count_; }
  [[nodiscard]] bool has_moved(const Value& value) const {
    return moved_[value.offset / view_->type.size];
  }
  // Whether every sample held the same elements, wherever they were.
  [[nodiscard]] bool only_permutes() const { return only_permutes_; }
  [[nodiscard]] bool has_same_elements(const Memory& candidate) const;
  // Whether the places that moved are all in one class, so that place says nothing of an element.
  bool moves_freely();
  // Those of `values` whose element is out of place: places that have held the same element form
  // a class, such as one bucket of a sort, and no sample had this element in this place's class.
  Values misplaced(Values values, const Memory& candidate);

 private:
  size_t class_of(size_t place);
  void link(const std::vector<uint64_t>& elements);

  const View* view_;
  std::vector<uint64_t> reference_;
  std::vector<bool> moved_;
  size_t moved_count_ = 0;
  bool only_permutes_ = true;
  std::vector<size_t> parent_;
  std::unordered_map<uint64_t, size_t> first_place_;
};

}  // namespace clshadow
