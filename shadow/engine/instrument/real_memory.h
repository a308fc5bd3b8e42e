#pragma once

#include "shadow/engine/instrument/build.h"

namespace clshadow::engine {

// The memory behind each object, as the step function reaches it.
class RealMemory {
 public:
  struct Extent {
    llvm::Value* data = nullptr;
    // Null if every byte counts as written.
    llvm::Value* unset = nullptr;
    llvm::Value* size = nullptr;
    llvm::Value* start = nullptr;
  };

  // Makes an object of each private variable that is still in memory.
  explicit RealMemory(Build& build);

  // Puts a private variable where hooks can find it. Call this before `extent_of`.
  void share_with_hooks(uint32_t object);
  const Extent& extent_of(uint32_t object);
  // Gives the kernel's own pointers their made-up addresses, once no access uses them.
  void finish();

 private:
  Extent make_extent(uint32_t object, llvm::Value& root);
  void mark_unset_outside_life(llvm::AllocaInst& variable, const Extent& extent);

  Build& build_;
  std::map<uint32_t, llvm::Value*> roots_;
  std::map<uint32_t, Extent> extents_;
  // Where the code that finds the memory goes, at the function's start.
  llvm::Instruction* prologue_end_;
};

// The symbol of a program's constant in the compiled code.
std::string constant_symbol(uint32_t object);

}  // namespace clshadow::engine
