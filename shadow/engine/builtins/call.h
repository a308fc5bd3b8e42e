#pragma once

#include "shadow/engine/instrument/build.h"

// Built-in functions become plain instructions, so that the same checks cover what they access.
namespace clshadow::engine {

// One call of a built-in function. The builder stands just before it.
class Call : public Builder {
 public:
  Call(Build& whole, llvm::CallInst& call);

  llvm::Value* operator[](unsigned index) const { return instruction.getArgOperand(index); }
  [[nodiscard]] unsigned size() const { return instruction.arg_size(); }
  [[nodiscard]] llvm::Type* type() const { return instruction.getType(); }
  // Of the parameter, or of what it points to.
  [[nodiscard]] bool is_unsigned(unsigned index = 0) const;
  [[nodiscard]] const std::string& parameter_type(unsigned index) const {
    return parameter_types_.at(index);
  }
  // The argument with as many lanes as the result.
  llvm::Value* spread(unsigned index);
  // 0 for no rounding suffix; otherwise its last letter.
  [[nodiscard]] char rounding() const;
  // What to return for a function that has no result.
  llvm::Value* done() { return getTrue(); }

  llvm::Value* lane(llvm::Value* value, unsigned index);
  // A scalar or a vector of this type, made lane by lane.
  llvm::Value* by_lanes(llvm::Type* result, llvm::function_ref<llvm::Value*(unsigned)> make);
  // The result, left open in the lanes whose operands the function is not defined for.
  llvm::Value* unless_undefined(llvm::Value* result, llvm::Value* are_undefined);
  // Calls a function of the engine's own that only computes.
  llvm::Value* compute(uintptr_t function, llvm::Type* result, llvm::ArrayRef<llvm::Value*> values);

  Build& build;
  llvm::CallInst& instruction;
  llvm::StringRef name;

 private:
  std::string demangled_;
  std::vector<std::string> parameter_types_;
};

unsigned lanes_of(const llvm::Type* type);
// Converts to a floating-point type with the rounding that `Call::rounding` gives.
llvm::Value* round_to(Call& call, llvm::Value* value, bool is_unsigned, llvm::Type* type);

// Each returns the call's result, or null if the function is not one of its own.
using Lowering = llvm::Value* (*)(Call&);
llvm::Value* lower_math(Call& call);
llvm::Value* lower_geometry(Call& call);
llvm::Value* lower_integer(Call& call);
llvm::Value* lower_relational(Call& call);
llvm::Value* lower_conversion(Call& call);
llvm::Value* lower_vector_data(Call& call);
// These need the step function.
llvm::Value* lower_work_item(Call& call);
llvm::Value* lower_group_function(Call& call);
llvm::Value* lower_atomic(Call& call);
llvm::Value* lower_image(Call& call);
llvm::Value* lower_memory_function(Call& call);

// The work-item's place in its sub-group, and the launch's width of one.
llvm::Value* sub_group_lane(Call& call);
llvm::Value* sub_group_width(Call& call);

// Lowers the functions that only compute, and load or store through their pointers.
void lower_plain_built_ins(Build& build, llvm::Function& function);
// Lowers the rest. Throws NotCovered for one that is not known.
void lower_stateful_built_ins(Build& build);

}  // namespace clshadow::engine
