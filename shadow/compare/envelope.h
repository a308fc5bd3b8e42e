#pragma once

#include <string_view>
#include <vector>

#include "shadow/compare/comparison.h"

namespace clshadow {

// Judges one view's differing values against how far each moves among valid runs. A value is
// explained only by what runs did to that value.
class Envelope {
 public:
  // With `finite_only`, a value that is NaN or infinite in a valid run may be anything.
  Envelope(const View& view, const Values& differing, std::string_view candidate,
           std::string_view reference, bool finite_only = false);

  // Drops the values that the samples so far explain.
  void widen(std::string_view sample);
  // Drops the values that this sample has too. It is for a run whose errors say nothing of scale.
  void match(std::string_view sample);
  [[nodiscard]] const Values& unexplained() const { return values_; }
  // Whether they are all so sensitive to rounding that no sample could bound them, and yet are not
  // far beyond what the samples did.
  [[nodiscard]] bool are_chaotic() const;
  // Whether they are as few and as far off as others that a rare rounding sent down another path.
  [[nodiscard]] bool may_be_rare_jumps() const;

 private:
  // What the runs have done to one value.
  struct Spread {
    // The first finite result, which is the reference's if that is finite.
    double centre = 0;
    double furthest = 0;
    bool jumped = false;
    bool is_explained = false;
  };
  // The values that one sample explained by moving them far.
  struct Jumps {
    size_t count = 0;
    double widest = 0;
  };

  // What one sample has shown of some of the values.
  struct Shown {
    Jumps jumps;
    bool crosses_domain_edge = false;
    bool explains_any = false;
  };

  bool explains(const Value& value, Spread& spread, Number sampled, Shown& shown) const;
  void drop_if(const auto& is_explained);
  [[nodiscard]] Number read(std::string_view bytes, const Value& value) const;
  [[nodiscard]] Number centre_of(const Value& value, const Spread& spread) const;

  const View* view_;
  std::string_view candidate_;
  std::string_view reference_;
  bool finite_only_;
  Values values_;
  std::vector<Spread> spreads_;
  std::vector<Jumps> jumps_;
  // Rounding decided whether some value was finite.
  bool crosses_domain_edge_ = false;
};

}  // namespace clshadow
