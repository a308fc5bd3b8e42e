// `.hi`, `.odd` and as_type can reach the fourth lane of a vector of three, which has no value.

#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"

namespace clshadow::engine {
namespace {

constexpr int kFourth = 3;

bool has_three_lanes(const llvm::Value* value) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return type && type->getNumElements() == 3;
}

llvm::Value* open_lane(Build& build, Builder& builder, const llvm::Instruction& at) {
  const uint32_t site = build.add_site(at, {.kind = Sighting::Kind::fourth_lane});
  return from_word(builder, open_bits(builder, builder.getTrue(), site),
                   at.getType()->getScalarType());
}

void mark_shuffle(Build& build, llvm::ShuffleVectorInst& shuffle) {
  if (!llvm::isa<llvm::UndefValue>(shuffle.getOperand(1))) return;
  // clang widens in the same way for a literal, which then sets the lane.
  const bool is_reinterpreted = llvm::any_of(shuffle.users(), [](const llvm::User* user) {
    return !llvm::isa<llvm::ShuffleVectorInst, llvm::InsertElementInst>(user);
  });
  const llvm::ArrayRef<int> mask = shuffle.getShuffleMask();
  Builder builder(&shuffle);
  llvm::Value* marked = nullptr;
  for (size_t lane = 0; lane < mask.size(); ++lane)
    if (mask[lane] == kFourth || (mask[lane] < 0 && is_reinterpreted))
      marked = builder.CreateInsertElement(marked ? marked : builder.Insert(shuffle.clone()),
                                           open_lane(build, builder, shuffle), lane);
  if (marked) replace(shuffle, marked);
}

}  // namespace

void mark_fourth_lanes(Build& build, llvm::Function& function) {
  for (auto* shuffle : instructions_of<llvm::ShuffleVectorInst>(function))
    if (has_three_lanes(shuffle->getOperand(0))) mark_shuffle(build, *shuffle);
  for (auto* read : instructions_of<llvm::ExtractElementInst>(function)) {
    const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(read->getIndexOperand());
    if (!has_three_lanes(read->getVectorOperand()) || !lane || !lane->equalsInt(kFourth)) continue;
    Builder builder(read);
    replace(*read, open_lane(build, builder, *read));
  }
}

}  // namespace clshadow::engine
