#pragma once

#include "shadow/source/spirv/module.h"

namespace clshadow::spirv {

using Words = std::vector<uint32_t>;

// `operands` are all the words but the first.
void append(Words& words, spv::Op op, const Words& operands);
void append(Words& words, const Instruction& one);
Words with_text(Words words, std::string_view text);
std::string bytes_of(std::initializer_list<const Words*> parts);

// Whether an instruction outside the functions goes among the types, constants and variables.
bool is_definition(const Instruction& one);

}  // namespace clshadow::spirv
