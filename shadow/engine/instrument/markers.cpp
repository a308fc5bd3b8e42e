#include "shadow/engine/instrument/markers.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "shadow/engine/run/hooks.h"

namespace clshadow::engine {
namespace {

// A marker's arguments are its site, the integer that is not 0 when it fires, and an offset.
constexpr llvm::StringLiteral kMarker = "clshadow.";
constexpr llvm::StringLiteral kFail = "clshadow.fail";
constexpr llvm::StringLiteral kOpen = "clshadow.open";
constexpr llvm::StringLiteral kUnset = "clshadow.unset.";
constexpr llvm::StringLiteral kMeet = "clshadow.meet";

llvm::CallInst* call_marker(Builder& builder, const llvm::Twine& name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments) {
  std::vector<llvm::Type*> types;
  for (llvm::Value* argument : arguments) types.push_back(argument->getType());
  auto* marker = llvm::cast<llvm::Function>(
      builder.GetInsertBlock()
          ->getModule()
          ->getOrInsertFunction(name.str(), llvm::FunctionType::get(result, types, false))
          .getCallee());
  marker->setDoesNotThrow();
  if (marker->getName() != kMeet) marker->setOnlyAccessesInaccessibleMemory();
  return builder.CreateCall(marker, arguments);
}

bool calls(const llvm::Instruction& instruction, llvm::StringRef prefix) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && call->getCalledFunction() &&
         call->getCalledFunction()->getName().startswith(prefix);
}

uint32_t site_of(const llvm::CallInst& marker) {
  return static_cast<uint32_t>(
      llvm::cast<llvm::ConstantInt>(marker.getArgOperand(0))->getZExtValue());
}

bool is_zero(const llvm::Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant && constant->isNullValue();
}

llvm::Value* idle_result(const llvm::CallInst& marker) {
  if (calls(marker, kUnset)) return marker.getArgOperand(3);
  return calls(marker, kOpen) ? llvm::Constant::getNullValue(marker.getType()) : nullptr;
}

llvm::Value* blend_in(Builder& builder, llvm::Value* value, llvm::Value* unset, llvm::Value* bits) {
  llvm::Type* whole = unset->getType();
  const unsigned words = (whole->getIntegerBitWidth() + 63) / 64;
  llvm::Value* repeated = builder.CreateTrunc(
      builder.CreateBitCast(builder.CreateVectorSplat(words, bits), builder.getIntNTy(64 * words)),
      whole);
  llvm::Value* kept = builder.CreateAnd(
      builder.CreateFreeze(builder.CreateBitOrPointerCast(value, whole)), builder.CreateNot(unset));
  return builder.CreateBitOrPointerCast(builder.CreateOr(kept, builder.CreateAnd(repeated, unset)),
                                        value->getType());
}

void expand(Build& build, llvm::CallInst& marker) {
  Builder builder(&marker);
  llvm::BasicBlock* before = marker.getParent();
  llvm::Value* site = marker.getArgOperand(0);
  llvm::Value* trigger = marker.getArgOperand(1);
  llvm::Value* offset = marker.getArgOperand(2);
  const bool fails = calls(marker, kFail);
  llvm::Instruction* rare = llvm::SplitBlockAndInsertIfThen(
      builder.CreateIsNotNull(trigger), &marker, fails,
      llvm::MDBuilder(marker.getContext()).createBranchWeights(1, 1 << 20));
  builder.SetInsertPoint(rare);
  if (fails) {
    build.call_hook(builder, hook::fail, {site, offset})->setDoesNotReturn();
    marker.eraseFromParent();
    return;
  }
  llvm::CallInst* bits = build.call_hook(builder, hook::open_value, {site, offset});
  bits->setOnlyAccessesInaccessibleMemory();
  llvm::Value* changed =
      calls(marker, kUnset) ? blend_in(builder, marker.getArgOperand(3), trigger, bits) : bits;
  builder.SetInsertPoint(&marker);
  llvm::PHINode* result = builder.CreatePHI(marker.getType(), 2);
  result->addIncoming(idle_result(marker), before);
  result->addIncoming(changed, rare->getParent());
  replace(marker, result);
}

}  // namespace

void require(Builder& builder, llvm::Value* holds, uint32_t site, llvm::Value* offset) {
  if (llvm::Value* fails = builder.CreateNot(holds); !is_zero(fails))
    call_marker(builder, kFail, builder.getVoidTy(), {builder.getInt64(site), fails, offset});
}

llvm::Value* open_bits(Builder& builder, llvm::Value* is_open, uint32_t site) {
  return call_marker(builder, kOpen, builder.getInt64Ty(),
                     {builder.getInt64(site), is_open, builder.getInt64(0)});
}

llvm::Value* open_lanes(Builder& builder, llvm::Value* value, llvm::Value* are_open,
                        uint32_t site) {
  llvm::Type* type = value->getType();
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  llvm::Value* bits = builder.CreateTrunc(
      open_bits(builder, vector ? builder.CreateOrReduce(are_open) : are_open, site),
      type->getScalarType());
  if (vector)
    bits = builder.CreateSelect(are_open, builder.CreateVectorSplat(vector->getNumElements(), bits),
                                llvm::Constant::getNullValue(type));
  return builder.CreateXor(value, bits);
}

llvm::Value* unless_unset(Builder& builder, llvm::Value* value, llvm::Value* unset, uint32_t site,
                          llvm::Value* offset) {
  std::string type;
  llvm::raw_string_ostream(type) << *value->getType();
  return call_marker(builder, kUnset + type, value->getType(),
                     {builder.getInt64(site), unset, offset, value});
}

llvm::CallInst* meet(Builder& builder, uint32_t site) {
  return call_marker(builder, kMeet, builder.getVoidTy(), {builder.getInt64(site)});
}

std::optional<uint32_t> meeting_at(const llvm::Instruction& instruction) {
  if (!calls(instruction, kMeet)) return std::nullopt;
  return site_of(llvm::cast<llvm::CallInst>(instruction));
}

void renumber_markers(Build& build) {
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(*build.step))
    if (calls(*call, kMarker))
      call->setArgOperand(
          0, Builder(call).getInt64(build.add_site(*call, build.kernel.sites[site_of(*call)])));
}

void drop_idle_markers(llvm::Function& function) {
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function))
    if (calls(*call, kMarker) && !calls(*call, kMeet) && is_zero(call->getArgOperand(1)))
      replace(*call, idle_result(*call));
}

void expand_markers(Build& build) {
  drop_idle_markers(*build.step);
  // From the end, so that splitting a block moves few instructions.
  const std::vector<llvm::CallInst*> all = instructions_of<llvm::CallInst>(*build.step);
  for (llvm::CallInst* call : llvm::reverse(all))
    if (calls(*call, kMarker) && !calls(*call, kMeet)) expand(build, *call);
}

}  // namespace clshadow::engine
