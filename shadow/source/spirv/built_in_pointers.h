#pragma once

#include "shadow/source/spirv/module.h"

namespace clshadow::spirv {

// Compilers with opaque pointers reach a lane of a built-in vector, such as the global id, through
// casts and byte offsets. This follows those back to the variable.
class BuiltInPointers {
 public:
  struct Lane {
    uint32_t variable = 0;
    // The variable's own type, and that of its lanes. They are the same for a scalar.
    uint32_t whole_type = 0;
    uint32_t type = 0;
    uint32_t index = 0;
  };

  explicit BuiltInPointers(const Module& module);

  // Whether it only makes such a pointer from another.
  bool take(const Instruction& one);
  // Nothing unless it was taken.
  [[nodiscard]] std::optional<Lane> lane_at(uint32_t pointer) const;

 private:
  struct Target {
    uint32_t variable = 0;
    uint64_t offset = 0;
  };

  [[nodiscard]] uint64_t size_of(const Instruction& type) const;

  const Module& module_;
  std::map<uint32_t, Target> targets_;
};

}  // namespace clshadow::spirv
