#pragma once

#include <llvm/IR/Module.h>

#include <memory>

#include "shadow/model/launch.h"

namespace clshadow::engine {

// What the launch's kernel needs of its program's modules. Throws NotCovered.
std::vector<std::unique_ptr<llvm::Module>> translate_spirv(const Launch& launch,
                                                           llvm::LLVMContext& context);

}  // namespace clshadow::engine
