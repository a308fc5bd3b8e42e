#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>

#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"
#include "shadow/model/text.h"

namespace clshadow::engine {
namespace {

// Empty for what only moves values, or gets them from memory.
std::string operation_in(const llvm::Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case llvm::Instruction::FAdd: return "an addition";
    case llvm::Instruction::FSub: return "a subtraction";
    case llvm::Instruction::FMul: return "a multiplication";
    case llvm::Instruction::FDiv: return "a division";
    case llvm::Instruction::FPTrunc:
    case llvm::Instruction::SIToFP:
    case llvm::Instruction::UIToFP: return "a conversion";
    default: break;
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration()) return {};
  if (callee->isIntrinsic())
    return callee->getIntrinsicID() == llvm::Intrinsic::fmuladd ? "a multiply-add" : "";
  const std::string signature = llvm::demangle(callee->getName().str());
  const std::string name = signature.substr(0, signature.find('('));
  for (const char* part : {"clshadow.", "vload", "image", "atom", "group_"})
    if (contains(name, part)) return {};
  return cat('`', name, '`');
}

llvm::Value* is_finite(Builder& builder, llvm::Value* value) {
  return builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value),
                               llvm::ConstantFP::getInfinity(value->getType()));
}

llvm::Value* in_all_lanes(Builder& builder, llvm::Value* holds) {
  return holds->getType()->isVectorTy() ? builder.CreateAndReduce(holds) : holds;
}

}  // namespace

void mark_non_finite(Build& build, llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (!instruction->getType()->isFPOrFPVectorTy()) continue;
    std::string operation = operation_in(*instruction);
    if (operation.empty()) continue;
    Builder builder(instruction->getNextNode());
    builder.SetCurrentDebugLocation(instruction->getDebugLoc());
    llvm::Value* is_made =
        builder.CreateNot(in_all_lanes(builder, is_finite(builder, instruction)));
    for (llvm::Value* operand : instruction->operands())
      if (operand->getType()->isFPOrFPVectorTy())
        is_made = builder.CreateAnd(is_made, in_all_lanes(builder, is_finite(builder, operand)));
    open_bits(builder, is_made,
              build.add_site(*instruction, {.kind = Sighting::Kind::non_finite,
                                            .function = std::move(operation)}));
  }
}

}  // namespace clshadow::engine
