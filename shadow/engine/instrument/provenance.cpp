#include "shadow/engine/instrument/provenance.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

namespace clshadow::engine {
namespace {

llvm::SmallVector<const llvm::Value*> origins_of(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> origins;
  llvm::getUnderlyingObjects(pointer, origins, nullptr, 0);
  return origins;
}

// The address of a pointer that is known to be into no object.
std::optional<uint64_t> stray_address(const llvm::Value* pointer) {
  namespace pattern = llvm::PatternMatch;
  if (llvm::isa<llvm::ConstantPointerNull>(pointer)) return address_of(kNullObject);
  if (llvm::isa<llvm::UndefValue>(pointer) ||
      pattern::match(pointer,
                     pattern::m_IntToPtr(pattern::m_SpecificInt(address_of(kUnsetObject)))))
    return address_of(kUnsetObject);
  return std::nullopt;
}

bool can_point_to(unsigned address_space, const Variable& variable) {
  switch (variable.space) {
    case Space::private_memory: return address_space == 0 || address_space == 4;
    case Space::global: return address_space == 1 || address_space == 4;
    case Space::constant: return address_space != 3;
    default: return address_space >= 3;
  }
}

}  // namespace

Provenance::Provenance(const Build& build) : build_(build) {
  for (llvm::Instruction* instruction : instructions_of(*build.step)) {
    if (!llvm::isa<llvm::StoreInst, llvm::PtrToIntInst, llvm::InsertValueInst>(instruction))
      continue;
    const llvm::Value* value =
        instruction->getOperand(llvm::isa<llvm::InsertValueInst>(instruction) ? 1 : 0);
    if (!value->getType()->isPointerTy()) continue;
    for (const llvm::Value* origin : origins_of(value))
      if (const auto root = build.roots.find(origin); root != build.roots.end())
        captured_.insert(root->second);
  }
}

const Provenance::Targets& Provenance::targets_of(const llvm::Value* pointer) {
  const auto [entry, is_new] = targets_.try_emplace(llvm::getUnderlyingObject(pointer, 0));
  if (!is_new) return entry->second;
  std::set<uint32_t> objects;
  bool is_known = true;
  for (const llvm::Value* origin : origins_of(entry->first)) {
    if (const auto root = build_.roots.find(origin); root != build_.roots.end()) {
      objects.insert(root->second);
    } else if (!stray_address(origin)) {
      is_known = false;
      for (uint32_t i = kUnsetObject + 1; i < build_.kernel.objects.size(); ++i) {
        const Variable& variable = build_.kernel.objects[i].variable;
        if (can_point_to(origin->getType()->getPointerAddressSpace(), variable) &&
            (variable.space != Space::private_memory || captured_.contains(i)))
          objects.insert(i);
      }
    }
  }
  return entry->second = {{objects.begin(), objects.end()}, is_known && objects.size() == 1};
}

llvm::Value* Provenance::offset_of(llvm::Value* pointer, uint32_t object, Builder& at) {
  if (build_.roots.contains(pointer)) return at.getInt64(0);
  if (const auto stray = stray_address(pointer)) return at.getInt64(*stray - address_of(object));
  llvm::WeakTrackingVH& known = offsets_[{pointer, object}];
  if (known) return known;
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(pointer);
  Builder builder(instruction ? instruction : &*at.GetInsertPoint());
  if (auto* merge = llvm::dyn_cast<llvm::PHINode>(pointer)) {
    llvm::PHINode* offset = builder.CreatePHI(builder.getInt64Ty(), 2);
    known = offset;
    for (llvm::BasicBlock* from : merge->blocks())
      offset->addIncoming(offset_of(merge->getIncomingValueForBlock(from), object, at), from);
    return offset;
  }
  auto* user = llvm::cast<llvm::User>(pointer);
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(pointer))
    return known = builder.CreateSelect(choice->getCondition(),
                                        offset_of(choice->getTrueValue(), object, at),
                                        offset_of(choice->getFalseValue(), object, at));
  llvm::Value* base = offset_of(user->getOperand(0), object, at);
  if (!llvm::isa<llvm::GEPOperator>(pointer)) return known = base;
  return known = builder.CreateAdd(
             base, llvm::emitGEPOffset(&builder, build_.module.getDataLayout(), user, true));
}

}  // namespace clshadow::engine
