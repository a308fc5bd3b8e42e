#pragma once

#include <vector>

#include "shadow/compare/leniency.h"
#include "shadow/compare/view.h"

namespace clshadow {

using Values = std::vector<Value>;

// The values that differ, in order, for each view of a comparison.
struct Mismatch {
  std::vector<Values> by_view;

  [[nodiscard]] size_t count() const;
  [[nodiscard]] bool empty() const { return count() == 0; }
};

// Compares two results of one launch by type.
struct Comparison {
  std::vector<View> views;
  Leniency leniency;

  [[nodiscard]] Mismatch compare(const Memory& a, const Memory& b) const;
  // Those of `values` at which the two differ.
  [[nodiscard]] Mismatch among(const Mismatch& values, const Memory& a, const Memory& b) const;
  // Whether bytes that may be values were left out.
  [[nodiscard]] bool is_partial() const;
};

// `suspects` are the pages of the view's allocation outside which the two are known to be equal.
Values differing_values(const View& view, std::string_view a, std::string_view b,
                        const Leniency& general, const std::vector<uint32_t>* suspects = nullptr);
Number number_at(const View& view, const Memory& memory, const Value& value);

}  // namespace clshadow
