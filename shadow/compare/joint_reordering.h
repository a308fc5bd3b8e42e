#pragma once

#include <vector>

#include "shadow/compare/comparison.h"

namespace clshadow {

// Something that two views hold between them, and that other orders of atomics may leave the same.
class JointReordering {
 public:
  enum class Holds : uint8_t {
    // Elements at the same index, as keys and values do that are appended through one counter.
    pairs,
    // Elements wherever they are, as the heads and links do of lists built with atomic_xchg.
    elements,
  };

  JointReordering(Holds holds, const View& first, const View& second, const Memory& reference,
                  const Memory& candidate);

  void add(const Memory& sample);
  [[nodiscard]] bool involves(const View& view) const {
    return &view == first_ || &view == second_;
  }
  // The candidate's values in one of the two views that break what every sample has kept.
  [[nodiscard]] Values broken(const View& view) const;
  // Whether this is one of two views that the candidate, like every sample, fills with the same
  // elements. Which of the two holds an element may then be a matter of an order that no sample
  // had.
  [[nodiscard]] bool vouches_for(const View& view) const;

 private:
  [[nodiscard]] std::vector<uint64_t> contents(const Memory& memory) const;

  Holds holds_;
  const View* first_;
  const View* second_;
  std::vector<uint64_t> sorted_reference_;
  // Indexes into the candidate's `contents` of what the reference does not have.
  std::vector<size_t> surplus_;
  bool always_kept_ = true;
};

}  // namespace clshadow
