#pragma once

#include <llvm/IR/Module.h>

#include <memory>

#include "shadow/model/launch.h"

namespace clshadow::engine {

// A portable program, or SPIR-V, as unoptimised IR for SPIR with its places and variables' names.
// Throws NotCovered.
std::unique_ptr<llvm::Module> read_program(const Program& program, const std::string& extensions,
                                           llvm::LLVMContext& context);

}  // namespace clshadow::engine
