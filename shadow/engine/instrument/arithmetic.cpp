// Division by zero, conversions out of range and a `bool` above 1 give values that OpenCL leaves
// open.

#include <llvm/IR/Operator.h>

#include <cmath>

#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"

namespace clshadow::engine {
namespace {

void define_division(Build& build, llvm::Instruction& division) {
  Builder builder(&division);
  llvm::Type* type = division.getType();
  llvm::Value* divisor = division.getOperand(1);
  llvm::Value* is_open = builder.CreateIsNull(divisor);
  if (division.getOpcode() == llvm::Instruction::SDiv ||
      division.getOpcode() == llvm::Instruction::SRem) {
    llvm::Value* by_minus_one =
        builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
    if (const auto* known = llvm::dyn_cast<llvm::Constant>(by_minus_one);
        !known || !known->isNullValue()) {
      const llvm::APInt least = llvm::APInt::getSignedMinValue(type->getScalarSizeInBits());
      llvm::Value* of_least =
          builder.CreateICmpEQ(division.getOperand(0), llvm::ConstantInt::get(type, least));
      is_open = builder.CreateOr(is_open, builder.CreateAnd(of_least, by_minus_one));
    }
  }
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(is_open); known && known->isNullValue())
    return;
  // A lane that was never set may hold anything, and must not trap.
  llvm::Value* safe = builder.CreateSelect(is_open, llvm::ConstantInt::get(type, 1), divisor);
  llvm::Value* result =
      builder.CreateBinOp(static_cast<llvm::Instruction::BinaryOps>(division.getOpcode()),
                          division.getOperand(0), safe);
  replace(division, open_lanes(builder, result, is_open,
                               build.add_site(division, {.kind = Sighting::Kind::division})));
}

void define_conversion(Build& build, llvm::Instruction& conversion) {
  Builder builder(&conversion);
  const bool is_signed = conversion.getOpcode() == llvm::Instruction::FPToSI;
  llvm::Type* to = conversion.getType();
  llvm::Value* value = conversion.getOperand(0);
  if (value->getType()->getScalarType()->isHalfTy())
    value = builder.CreateFPExt(value, value->getType()->getWithNewType(builder.getFloatTy()));
  llvm::Type* from = value->getType();
  const double limit = std::ldexp(1, static_cast<int>(to->getScalarSizeInBits()) - is_signed);
  const double least = is_signed ? -limit : 0;
  // Both tests are needed where the type cannot tell `least - 1` from `least`.
  llvm::Value* fits = builder.CreateAnd(
      builder.CreateFCmpOLT(value, llvm::ConstantFP::get(from, limit)),
      builder.CreateOr(builder.CreateFCmpOGT(value, llvm::ConstantFP::get(from, least - 1)),
                       builder.CreateFCmpOEQ(value, llvm::ConstantFP::get(from, least))));
  llvm::Value* result = builder.CreateIntrinsic(
      is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat, {to, from}, {value});
  replace(conversion, open_lanes(builder, result, builder.CreateNot(fits),
                                 build.add_site(conversion, {.kind = Sighting::Kind::conversion})));
}

// clang reads a `bool` as a byte, and keeps its lowest bit.
void define_bool(Build& build, llvm::Instruction& narrowing) {
  auto* byte = llvm::dyn_cast<llvm::LoadInst>(narrowing.getOperand(0));
  if (!byte || !byte->getType()->isIntegerTy(8)) return;
  Builder builder(&narrowing);
  narrowing.setOperand(0,
                       open_lanes(builder, byte, builder.CreateICmpUGT(byte, builder.getInt8(1)),
                                  build.add_site(narrowing, {.kind = Sighting::Kind::bad_bool})));
}

}  // namespace

void define_arithmetic(Build& build, llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    // The optimiser must not assume away what the checks look for.
    instruction->dropPoisonGeneratingFlags();
    for (const unsigned promise : {llvm::LLVMContext::MD_range, llvm::LLVMContext::MD_noundef,
                                   llvm::LLVMContext::MD_tbaa, llvm::LLVMContext::MD_loop})
      instruction->setMetadata(promise, nullptr);
    if (instruction->isIntDivRem()) {
      define_division(build, *instruction);
    } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
      define_conversion(build, *instruction);
    } else if (llvm::isa<llvm::TruncInst>(instruction) && instruction->getType()->isIntegerTy(1)) {
      define_bool(build, *instruction);
    } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
      Builder builder(instruction);
      require(builder, builder.getFalse(),
              build.add_site(*instruction, {.kind = Sighting::Kind::unreachable}),
              builder.getInt64(0));
    }
  }
}

}  // namespace clshadow::engine
