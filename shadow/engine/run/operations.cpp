#include "shadow/engine/run/operations.h"

#include <CL/cl_half.h>

#include <bit>
#include <cmath>

#include "shadow/compare/number.h"

namespace clshadow::engine {
namespace {

uint64_t mask_of(Scalar scalar) { return UINT64_MAX >> (64 - 8 * scalar_size(scalar)); }

// Flipping this bit makes unsigned order the scalar's own.
uint64_t sign_of(Scalar scalar) {
  return scalar_name(scalar)[0] == 'u' ? 0 : mask_of(scalar) / 2 + 1;
}

uint64_t float_bits(double value, Scalar scalar) {
  if (scalar == Scalar::f16) return cl_half_from_double(value, CL_HALF_RTE);
  if (scalar == Scalar::f32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return std::bit_cast<uint64_t>(value);
}

uint64_t combine_floats(Operation operation, Scalar scalar, uint64_t held, uint64_t operand) {
  const auto a = static_cast<double>(number_at(bytes_of(held).data(), {.scalar = scalar}));
  const auto b = static_cast<double>(number_at(bytes_of(operand).data(), {.scalar = scalar}));
  switch (operation) {
    case Operation::add: return float_bits(a + b, scalar);
    case Operation::subtract: return float_bits(a - b, scalar);
    case Operation::multiply: return float_bits(a * b, scalar);
    case Operation::minimum: return float_bits(std::fmin(a, b), scalar);
    default: return float_bits(std::fmax(a, b), scalar);
  }
}

}  // namespace

uint64_t combine(Operation operation, Scalar scalar, uint64_t held, uint64_t operand) {
  if (is_floating(scalar) && operation <= Operation::maximum)
    return combine_floats(operation, scalar, held, operand);
  const auto is_less = [&] { return (operand ^ sign_of(scalar)) < (held ^ sign_of(scalar)); };
  switch (operation) {
    case Operation::add: return (held + operand) & mask_of(scalar);
    case Operation::subtract: return (held - operand) & mask_of(scalar);
    case Operation::multiply: return (held * operand) & mask_of(scalar);
    case Operation::minimum: return is_less() ? operand : held;
    case Operation::maximum: return is_less() ? held : operand;
    case Operation::bit_and: return held & operand;
    case Operation::bit_or: return held | operand;
    case Operation::bit_xor: return held ^ operand;
    case Operation::load: return held;
    default: return operand;
  }
}

uint64_t identity_of(Operation operation, Scalar scalar) {
  const bool floats = is_floating(scalar);
  switch (operation) {
    case Operation::multiply: return floats ? float_bits(1, scalar) : 1;
    case Operation::minimum:
      return floats ? float_bits(INFINITY, scalar) : mask_of(scalar) ^ sign_of(scalar);
    case Operation::maximum: return floats ? float_bits(-INFINITY, scalar) : sign_of(scalar);
    case Operation::bit_and: return mask_of(scalar);
    default: return 0;
  }
}

}  // namespace clshadow::engine
