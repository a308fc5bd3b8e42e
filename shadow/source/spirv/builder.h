#pragma once

#include <functional>

#include "shadow/source/spirv/writing.h"

namespace clshadow::spirv {

// Adds types, constants and code to a module.
class Builder {
 public:
  explicit Builder(const Module& module);

  uint32_t new_id() { return bound_++; }
  // Each is defined once.
  uint32_t type(spv::Op op, const Words& operands);
  uint32_t constant(uint32_t type, const Words& value);
  // These add to `code`, and give the result.
  uint32_t emit(spv::Op op, uint32_t type, Words operands);
  // A function of OpenCL.std.
  uint32_t call(uint32_t function, uint32_t type, Words operands);

  // The module, with `code` for its functions and without the annotations that `is_dropped`.
  [[nodiscard]] std::string finish(const std::function<bool(const Instruction&)>& is_dropped) const;

  Words code;

 private:
  const Module& module_;
  uint32_t bound_;
  uint32_t built_ins_ = 0;
  // By their words without the result.
  std::map<Words, uint32_t> known_;
  Words imports_;
  Words definitions_;
};

}  // namespace clshadow::spirv
