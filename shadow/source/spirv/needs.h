#pragma once

#include <deque>
#include <set>

#include "shadow/source/spirv/module.h"

namespace clshadow::spirv {

// Whether it is a decoration or a mode that only tunes the code or loosens its rounding.
bool is_hint(const Instruction& one);

// One module of a program, and what a kernel needs of it.
class Part {
 public:
  explicit Part(std::string_view bytes);

  // Any operand is taken for an id, which at worst keeps too much. Gives the names of new imports.
  std::vector<std::string> need(uint32_t root);

  const Module module;
  std::set<uint32_t> needed;
  // 0 if the kernel is in another.
  uint32_t kernel = 0;

 private:
  void add_operands(const Instruction& one);
  [[nodiscard]] bool means_nothing(const Instruction& one) const;

  // Those that are defined inside functions.
  std::set<uint32_t> inside_;
  // By id, the instructions that name further ids which it needs.
  std::multimap<uint32_t, const Instruction*> annotations_;
  std::vector<uint32_t> pending_;
};

// Takes Program::spirv.
std::deque<Part> parts_for(std::string_view modules, const std::string& kernel);

}  // namespace clshadow::spirv
