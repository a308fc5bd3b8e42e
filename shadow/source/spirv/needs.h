#pragma once

#include <set>

#include "shadow/source/spirv/module.h"

namespace clshadow::spirv {

// Whether it is a decoration or a mode that only tunes the code or loosens its rounding.
bool is_hint(const Instruction& one);

// The ids that a kernel needs, and with `is_linked` those that the module's exports do. Any operand
// is taken for an id, which at worst keeps too much.
std::set<uint32_t> needs_of(const Module& module, uint32_t kernel, bool is_linked);

}  // namespace clshadow::spirv
