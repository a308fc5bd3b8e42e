#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

#include <memory>

#include "shadow/model/launch.h"

namespace clshadow::engine {

// A portable program, or SPIR-V, as unoptimised IR for SPIR with its places and variables' names.
// Of SPIR-V, it has only the launch's kernel. Throws NotCovered.
std::unique_ptr<llvm::Module> read_program(const Launch& launch, const std::string& extensions,
                                           llvm::LLVMContext& context);

// Makes a compiler read OpenCL C as a device with these extensions would. The last argument is the
// file.
void set_up(clang::CompilerInstance& compiler, clang::DiagnosticConsumer& messages,
            const Unit& unit, const std::string& extensions,
            const std::vector<std::string>& last_arguments);

}  // namespace clshadow::engine
