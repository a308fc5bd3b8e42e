#pragma once

#include <optional>
#include <string>

namespace clshadow {

// What loosens the specification's rules for arithmetic.
struct MathRules {
  // -cl-unsafe-math-optimizations: looser bounds, and sums and products in any order.
  bool relaxed = false;
  // -cl-finite-math-only: an operation on a NaN or an infinity may give anything.
  bool finite_only = false;
  bool embedded = false;
};

// How far a run moves a built-in's result, as an OpenCL C expression. Nothing if it is exact.
//
// `$r` is the result, `$0`, `$1` and `$2` are the arguments, and `$n` is the first one's number of
// lanes. `$t` is the result's type, `$e` its epsilon, `$m` its smallest normal number, and `$u` the
// relative error that stands for one ULP of the bounds for float.
std::optional<std::string> error_bound(const std::string& function, const MathRules& rules);

// The same in numbers, for a rewriter that has no expressions. It is rougher.
struct PlainBound {
  int ulps = 0;
  double absolute = 0;
  // In epsilons of the first operand, and of the product of the first two.
  double of_first = 0;
  double of_product = 0;
};
std::optional<PlainBound> plain_bound(const std::string& function, const MathRules& rules);

// The arguments for which a relaxed built-in need not give a number, as a condition in the same
// terms.
std::optional<std::string> relaxed_domain_gap(const std::string& function);

}  // namespace clshadow
