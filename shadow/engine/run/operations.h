#pragma once

#include "shadow/engine/kernel.h"

// The arithmetic of atomics and of reductions, on a scalar's bits in the low end of a word.
namespace clshadow::engine {

uint64_t combine(Operation operation, Scalar scalar, uint64_t held, uint64_t operand);
// The operand that changes nothing.
uint64_t identity_of(Operation operation, Scalar scalar);

}  // namespace clshadow::engine
