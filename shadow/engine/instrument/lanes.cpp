#include <llvm/Transforms/Utils/Local.h>

#include "shadow/engine/instrument/passes.h"

namespace clshadow::engine {
namespace {

llvm::Type* lane_type(const llvm::LoadInst& whole) { return whole.getType()->getScalarType(); }

// A subscript of the vector's own type, so that the lane is checked as an array's element is.
llvm::Value* lane_pointer(Builder& builder, llvm::LoadInst& whole, llvm::Value* lane) {
  return builder.CreateGEP(whole.getType(), whole.getPointerOperand(), {builder.getInt64(0), lane});
}

// A constant lane keeps what the vector's alignment says of it, so a misaligned vector still shows.
llvm::Align lane_alignment(const llvm::LoadInst& whole, const llvm::Value* lane) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(lane);
  return llvm::commonAlignment(whole.getAlign(), lane_type(whole)->getScalarSizeInBits() / 8 *
                                                     (constant ? constant->getZExtValue() : 1));
}

llvm::Value* load_lane(Builder& builder, llvm::LoadInst& whole, llvm::Value* lane) {
  return builder.CreateAlignedLoad(lane_type(whole), lane_pointer(builder, whole, lane),
                                   lane_alignment(whole, lane), whole.isVolatile());
}

void store_lane(Builder& builder, llvm::LoadInst& whole, llvm::Value* lane, llvm::Value* value) {
  builder.CreateAlignedStore(value, lane_pointer(builder, whole, lane), lane_alignment(whole, lane),
                             whole.isVolatile());
}

// Whether each lane of the result is the first operand's own, or comes from the second.
bool only_replaces_lanes(const llvm::ShuffleVectorInst& shuffle) {
  const llvm::ArrayRef<int> mask = shuffle.getShuffleMask();
  const auto lanes = static_cast<int>(mask.size());
  for (int i = 0; i < lanes; ++i)
    if (mask[i] != i && mask[i] < lanes) return false;
  return !shuffle.changesLength();
}

bool narrow_store(llvm::LoadInst& whole, llvm::Instruction& change) {
  auto* store = change.hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(change.user_back()) : nullptr;
  auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&change);
  if (!store || store->getPointerOperand() != whole.getPointerOperand() ||
      store != change.getNextNode() ||
      !(shuffle ? only_replaces_lanes(*shuffle) : llvm::isa<llvm::InsertElementInst>(change)))
    return false;
  Builder builder(store);
  if (shuffle) {
    const auto lanes = static_cast<int>(shuffle->getShuffleMask().size());
    for (int i = 0; i < lanes; ++i)
      if (const int source = shuffle->getMaskValue(i); source >= lanes)
        store_lane(builder, whole, builder.getInt64(i),
                   builder.CreateExtractElement(shuffle->getOperand(1), source - lanes));
  } else {
    store_lane(builder, whole, change.getOperand(2), change.getOperand(1));
  }
  store->eraseFromParent();
  change.eraseFromParent();
  return true;
}

bool narrow_swizzle(llvm::LoadInst& whole, llvm::ShuffleVectorInst& swizzle) {
  const unsigned lanes = llvm::cast<llvm::FixedVectorType>(whole.getType())->getNumElements();
  const auto is_used = [&](int lane) { return llvm::is_contained(swizzle.getShuffleMask(), lane); };
  if (llvm::all_of(llvm::seq<int>(0, static_cast<int>(lanes)), is_used)) return false;
  Builder builder(&whole);
  llvm::Value* part = llvm::Constant::getNullValue(whole.getType());
  for (int lane = 0; lane < static_cast<int>(lanes); ++lane)
    if (is_used(lane))
      part = builder.CreateInsertElement(part, load_lane(builder, whole, builder.getInt64(lane)),
                                         lane);
  swizzle.setOperand(0, part);
  return true;
}

bool narrow(llvm::LoadInst& whole) {
  auto& user = *llvm::cast<llvm::Instruction>(whole.user_back());
  if (user.getOperand(0) != &whole) return false;
  if (llvm::isa<llvm::ExtractElementInst>(user)) {
    // The lane's number may be worked out after the load, but nothing is stored in between.
    Builder builder(llvm::isa<llvm::Constant>(user.getOperand(1)) ? &whole : &user);
    replace(user, load_lane(builder, whole, user.getOperand(1)));
    return true;
  }
  auto* swizzle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&user);
  return narrow_store(whole, user) || (swizzle && narrow_swizzle(whole, *swizzle));
}

}  // namespace

void narrow_to_lanes(llvm::Function& function) {
  for (llvm::LoadInst* load : instructions_of<llvm::LoadInst>(function))
    if (load->getType()->isVectorTy() && load->hasOneUse() && narrow(*load))
      load->eraseFromParent();
}

}  // namespace clshadow::engine
