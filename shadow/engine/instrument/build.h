#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <map>

#include "shadow/engine/kernel.h"

namespace clshadow::engine {

using Builder = llvm::IRBuilder<>;

// An access that a built-in function makes through a hook.
struct HookedAccess {
  llvm::CallInst* call;
  llvm::WeakTrackingVH pointer;
  uint32_t site;
};

// A kernel on its way from clang's output to checked code.
struct Build {
  llvm::Module& module;
  Kernel kernel;
  // The function that becomes Kernel::step, once all else has been inlined into it.
  llvm::Function* step = nullptr;
  // The pointers to the start of each object.
  std::map<const llvm::Value*, uint32_t> roots;
  std::vector<HookedAccess> hooked;
  // By parameter: how far its pointer is past a multiple of kWidestAlignment.
  std::vector<uint64_t> misalignments;

  uint32_t add_site(const llvm::Instruction& at, Site site);
  uint32_t add_object(Variable variable);

  [[nodiscard]] llvm::Value* group() const { return step->getArg(0); }
  [[nodiscard]] llvm::Value* item() const { return step->getArg(1); }

  // Calls a function of run/hooks.h, with the group in front of the arguments.
  template <class Result, class... Parameters>
  llvm::CallInst* call_hook(Builder& builder, Result (*hook)(GroupState*, Parameters...),
                            std::array<llvm::Value*, sizeof...(Parameters)> arguments) const {
    return call_hook(builder, reinterpret_cast<uintptr_t>(hook), !std::is_void_v<Result>,
                     {std::is_pointer_v<Parameters>...}, arguments);
  }

  // Performs the site's atomic operation. `expected` is for a compare-and-swap.
  llvm::CallInst* call_atomic(Builder& builder, uint32_t site, llvm::Value* pointer,
                              llvm::Value* operand, llvm::Value* expected);

  // Memory of the engine's own, in the function that the builder is in.
  static llvm::AllocaInst* scratch(Builder& builder, llvm::Type* type);

 private:
  llvm::CallInst* call_hook(Builder& builder, uintptr_t address, bool has_result,
                            llvm::ArrayRef<bool> are_pointers,
                            llvm::ArrayRef<llvm::Value*> arguments) const;
};

// The instruction's place, then those of the calls that it was inlined through.
std::vector<Place> places_of(const llvm::Instruction& instruction);
Place place_in(llvm::StringRef file, unsigned line);

// The engine's own loads, stores and variables carry a mark, and are not checked.
template <class Instruction>
Instruction* unchecked(Instruction* instruction) {
  instruction->setMetadata(llvm::LLVMContext::MD_nosanitize,
                           llvm::MDNode::get(instruction->getContext(), {}));
  return instruction;
}
inline bool is_unchecked(const llvm::Instruction& instruction) {
  return instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize);
}

llvm::Value* byte_offset(Builder& builder, llvm::Value* pointer, llvm::Value* offset);
// A member of GroupState or the like, which stays the same while a work-item runs.
llvm::Value* load_member(Builder& builder, llvm::Type* type, llvm::Value* base, uint64_t offset);
// The scalar in the low bits of a hook's result.
llvm::Value* from_word(Builder& builder, llvm::Value* word, llvm::Type* type);
Scalar scalar_of(const llvm::Type* type, bool is_unsigned);
llvm::Value* host_pointer(Builder& builder, uintptr_t address);

// A copy of the list, for a pass that changes the function as it goes.
template <class Instruction = llvm::Instruction>
std::vector<Instruction*> instructions_of(llvm::Function& function) {
  std::vector<Instruction*> found;
  for (llvm::BasicBlock& block : function)
    for (llvm::Instruction& instruction : block)
      if (auto* wanted = llvm::dyn_cast<Instruction>(&instruction)) found.push_back(wanted);
  return found;
}

inline void replace(llvm::Instruction& old, llvm::Value* value) {
  if (!old.use_empty()) old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

}  // namespace clshadow::engine
