#include <llvm/ADT/StringSwitch.h>

#include "shadow/engine/builtins/call.h"

namespace clshadow::engine {
namespace {

using Predicate = llvm::CmpInst::Predicate;

llvm::Value* bits_of(Call& call, llvm::Value* value) {
  llvm::Type* type = value->getType();
  return call.CreateBitCast(value,
                            type->getWithNewType(call.getIntNTy(type->getScalarSizeInBits())));
}

llvm::Value* test_floats(Call& call) {
  const llvm::StringRef name = call.name;
  const Predicate predicate = llvm::StringSwitch<Predicate>(name)
                                  .Case("isequal", Predicate::FCMP_OEQ)
                                  .Case("isnotequal", Predicate::FCMP_UNE)
                                  .Case("isgreater", Predicate::FCMP_OGT)
                                  .Case("isgreaterequal", Predicate::FCMP_OGE)
                                  .Case("isless", Predicate::FCMP_OLT)
                                  .Case("islessequal", Predicate::FCMP_OLE)
                                  .Case("islessgreater", Predicate::FCMP_ONE)
                                  .Case("isordered", Predicate::FCMP_ORD)
                                  .Cases("isunordered", "isnan", Predicate::FCMP_UNO)
                                  .Default(Predicate::BAD_FCMP_PREDICATE);
  if (predicate != Predicate::BAD_FCMP_PREDICATE)
    return call.CreateFCmp(predicate, call[0], call[call.size() - 1]);
  if (name == "signbit") return call.CreateIsNeg(bits_of(call, call[0]));
  if (name != "isinf" && name != "isfinite" && name != "isnormal") return nullptr;
  llvm::Type* type = call[0]->getType();
  llvm::Value* size = call.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, call[0]);
  if (name == "isinf") return call.CreateFCmpOEQ(size, llvm::ConstantFP::getInfinity(type));
  llvm::Value* is_finite = call.CreateFCmpOLT(size, llvm::ConstantFP::getInfinity(type));
  if (name == "isfinite") return is_finite;
  const llvm::APFloat smallest =
      llvm::APFloat::getSmallestNormalized(type->getScalarType()->getFltSemantics());
  return call.CreateAnd(is_finite, call.CreateFCmpOGE(size, llvm::ConstantFP::get(type, smallest)));
}

llvm::Value* shuffled(Call& call) {
  llvm::Value* source = call[0];
  unsigned lanes = lanes_of(source->getType());
  if (call.size() == 3)
    source = call.CreateShuffleVector(
        source, call[1], llvm::to_vector(llvm::seq<int>(0, static_cast<int>(lanes *= 2))));
  return call.by_lanes(call.type(), [&](unsigned i) {
    return call.CreateExtractElement(
        source, call.CreateAnd(call.lane(call[call.size() - 1], i), lanes - 1));
  });
}

}  // namespace

llvm::Value* lower_relational(Call& call) {
  const llvm::StringRef name = call.name;
  if (name == "shuffle" || name == "shuffle2") return shuffled(call);
  if (name == "select")
    return call.CreateSelect(
        call.type()->isVectorTy() ? call.CreateIsNeg(call[2]) : call.CreateIsNotNull(call[2]),
        call[1], call[0]);
  if (name == "bitselect") {
    llvm::Value* mask = bits_of(call, call[2]);
    return call.CreateBitCast(
        call.CreateOr(call.CreateAnd(bits_of(call, call[0]), call.CreateNot(mask)),
                      call.CreateAnd(bits_of(call, call[1]), mask)),
        call.type());
  }
  if (name == "any" || name == "all") {
    llvm::Value* signs = call.CreateIsNeg(call[0]);
    if (signs->getType()->isVectorTy())
      signs = name == "any" ? call.CreateOrReduce(signs) : call.CreateAndReduce(signs);
    return call.CreateZExt(signs, call.type());
  }
  llvm::Value* holds =
      call.size() > 0 && call[0]->getType()->isFPOrFPVectorTy() ? test_floats(call) : nullptr;
  // True is -1 in a vector, and 1 otherwise.
  return holds ? call.CreateIntCast(holds, call.type(), call.type()->isVectorTy()) : nullptr;
}

}  // namespace clshadow::engine
