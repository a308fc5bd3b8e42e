#pragma once

#include <llvm/IR/Module.h>

#include <memory>

#include "shadow/model/launch.h"

namespace clshadow::engine {

// What the launch's kernel needs of one of its program's modules. Throws NotCovered.
std::unique_ptr<llvm::Module> translate_spirv(const Launch& launch, size_t unit,
                                              llvm::LLVMContext& context);

}  // namespace clshadow::engine
