#pragma once

#include <array>

#include "shadow/source/spirv/module.h"

namespace clshadow::spirv {

struct FileLine {
  std::string file;
  uint32_t line = 0;
  auto operator<=>(const FileLine&) const = default;
};

// A line, and then the calls that were inlined on the way to it.
using LineChain = std::vector<FileLine>;

// Follows the debug information that DPC++ writes, NonSemantic.Shader.DebugInfo, through a
// function.
class DebugLines {
 public:
  explicit DebugLines(const Module& module) : module_(module) {}

  // Whether it is an instruction that means nothing to the result, which may then set the line.
  bool take(const Instruction& one);
  // Counts in `chains` from 1. It is 0 if no line is known.
  uint32_t current();

  std::vector<LineChain> chains;

 private:
  [[nodiscard]] uint32_t number_in(uint32_t constant) const;
  [[nodiscard]] std::string file_of(uint32_t id) const;

  const Module& module_;
  // The ids of a scope and of the call that it was inlined at, and a line.
  std::array<uint32_t, 3> state_{};
  std::map<std::array<uint32_t, 3>, uint32_t> numbers_;
};

// The name of the set that an extended instruction is from; empty for any other instruction.
std::string set_of(const Module& module, const Instruction& one);

}  // namespace clshadow::spirv
