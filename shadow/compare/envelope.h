#pragma once

#include <string_view>
#include <vector>

#include "shadow/compare/comparison.h"

namespace clshadow {

// Judges one view's differing values against how far each moves among valid runs.
class Envelope {
 public:
  Envelope(const View& view, Values differing, std::string_view candidate,
           std::string_view reference);

  // Drops the values that the samples so far explain.
  void widen(std::string_view sample);
  [[nodiscard]] const Values& unexplained() const { return values_; }
  // How many of those are so sensitive to rounding that no sample could bound them.
  [[nodiscard]] size_t chaotic() const;
  // Whether they are as few and as far off as others that a rare rounding sent down another path.
  [[nodiscard]] bool may_be_rare_jumps() const;

 private:
  // The values that one sample explained by moving them far.
  struct Jumps {
    size_t count = 0;
    Number widest = 0;
  };

  const View* view_;
  std::string_view candidate_;
  std::string_view reference_;
  Values values_;
  std::vector<bool> chaotic_;
  std::vector<Jumps> jumps_;
};

}  // namespace clshadow
