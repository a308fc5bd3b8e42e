#pragma once

#include "shadow/engine/instrument/build.h"

// A check goes into the code as a call that stands for it. The optimiser then sees straight code,
// and only the checks that it cannot prove needless become branches.
namespace clshadow::engine {

// Stops the group with the site's sighting unless `holds`.
void require(Builder& builder, llvm::Value* holds, uint32_t site, llvm::Value* offset);
// The bits that the run gives an open value if `is_open`, and otherwise 0.
llvm::Value* open_bits(Builder& builder, llvm::Value* is_open, uint32_t site);
// An integer or a vector of them, changed by those bits in the lanes that are open.
llvm::Value* open_lanes(Builder& builder, llvm::Value* value, llvm::Value* are_open, uint32_t site);
// `value`, with an open value's bits where the integer `unset` has ones.
llvm::Value* unless_unset(Builder& builder, llvm::Value* value, llvm::Value* unset, uint32_t site,
                          llvm::Value* offset);
// The work-item waits here for the others.
llvm::CallInst* meet(Builder& builder, uint32_t site);
std::optional<uint32_t> meeting_at(const llvm::Instruction& instruction);

// Gives each inlined copy of a marker a site of its own, which knows the calls above it.
void renumber_markers(Build& build);
// Drops the markers that have become needless.
void drop_idle_markers(llvm::Function& function);
// Turns all markers but meetings into branches and hooks.
void expand_markers(Build& build);

}  // namespace clshadow::engine
