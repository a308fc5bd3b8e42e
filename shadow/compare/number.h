#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "shadow/model/element_type.h"

namespace clshadow {

// Holds every 64-bit integer and every double exactly, in the same way on every system. Two of them
// compare and subtract exactly. For anything else it is the nearest double.
class Number {
 public:
  Number() = default;
  explicit Number(double value) : nearest_(value) {}
  static Number of_integer(uint64_t bits, bool is_signed);

  operator double() const { return nearest_; }
  // For one that holds an integer.
  [[nodiscard]] std::string digits() const;

  friend double operator-(Number a, Number b) {
    return (a.nearest_ - b.nearest_) + (a.rest_ - b.rest_);
  }
  friend std::partial_ordering operator<=>(const Number& a, const Number& b) = default;

 private:
  double nearest_ = 0;
  // What an integer has beyond that.
  double rest_ = 0;
};

Number number_at(const char* bytes, const Slot& slot);
// The gap between neighbouring values of the type, near `magnitude`. It is 1 for integers.
double unit_in_last_place(double magnitude, Scalar scalar);
double smallest_normal(Scalar scalar);
// The shortest text that tells the value from its neighbours.
std::string number_text(Number number, Scalar scalar);

}  // namespace clshadow
