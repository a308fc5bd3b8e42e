#pragma once

#include "shadow/engine/instrument/build.h"

// The steps from clang's output to checked code, in the order that compile/compiler.cpp takes them.
namespace clshadow::engine {

void mark_fourth_lanes(Build& build, llvm::Function& function);

// Keeps what clang says of each access's type where the optimiser cannot use it.
void mark_types(llvm::Function& function);

// clang reads and writes a whole vector to reach some of its lanes. This leaves only those lanes.
void narrow_to_lanes(llvm::Function& function);

// Inlining drops the step from a struct to its first member, so this notes it first.
void mark_member_arrays(llvm::Function& function);

// Moves variables whose address is not taken into registers, and marks reads that may be unset.
void promote_variables(Build& build, llvm::Function& function);
Variable variable_of(llvm::AllocaInst& variable);
// Where its block starts and ends. It has no value after either.
std::vector<llvm::Instruction*> limits_of_life(llvm::AllocaInst& variable);
std::vector<uint64_t> strides_of(llvm::Type* type, const llvm::DataLayout& layout);

// Gives a result to each operation that may have none, and marks it.
void mark_signed_overflow(Build& build, llvm::Function& function);
void define_arithmetic(Build& build, llvm::Function& function);

// Marks each operation that can make a NaN or an infinity from finite operands.
void mark_non_finite(Build& build, llvm::Function& function);

// Makes Build::step, with the kernel and all that it calls inlined.
void make_step_function(Build& build, llvm::Function& kernel, const Launch& launch);

// Finds each meeting's conditions, and lets work-items that poll memory give way.
void prepare_meetings(Build& build);

// Checks every access to memory, and sends it to the real memory.
void check_accesses(Build& build);

// Makes each loop poll `stop_requested`.
void make_loops_stoppable(Build& build);

// Makes the step function return at each meeting, and go on from there when it is next called.
void split_at_meetings(Build& build);

}  // namespace clshadow::engine
