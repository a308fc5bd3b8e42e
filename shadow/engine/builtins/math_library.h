#pragma once

#include <cstdint>
#include <string_view>

// OpenCL's mathematical functions on one lane. They come from the C library, in double precision or
// wider, and so share no code with any driver.
namespace clshadow::engine {

// Integers are passed and returned as doubles. `precision` is the bits in the type's significand.
using MathFunction = double (*)(double x, double y, double precision);

struct MathEntry {
  MathFunction result = nullptr;
  // For what the function stores through its pointer.
  MathFunction second = nullptr;
};

// Null if there is no such function.
const MathEntry* math_function(std::string_view name);

// The nearest number of that precision towards zero ('z'), above ('p') or below ('n').
double round_double(double value, uint64_t precision, uint64_t direction);
double round_integer(uint64_t bits, uint64_t is_unsigned, uint64_t precision, uint64_t direction);

}  // namespace clshadow::engine
