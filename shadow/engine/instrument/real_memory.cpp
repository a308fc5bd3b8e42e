#include "shadow/engine/instrument/real_memory.h"

#include <llvm/IR/IntrinsicInst.h>

#include "shadow/engine/instrument/passes.h"
#include "shadow/model/text.h"

namespace clshadow::engine {

std::string constant_symbol(uint32_t object) { return cat("clshadow_constant_", object); }

RealMemory::RealMemory(Build& build) : build_(build) {
  for (llvm::AllocaInst* variable : instructions_of<llvm::AllocaInst>(*build.step))
    if (!is_unchecked(*variable)) build.roots[variable] = build.add_object(variable_of(*variable));
  for (const auto& [root, object] : build.roots) roots_[object] = const_cast<llvm::Value*>(root);
  llvm::BasicBlock& entry = build.step->getEntryBlock();
  prologue_end_ =
      Builder(&entry, entry.begin()).CreateIntrinsic(llvm::Intrinsic::donothing, {}, {});
}

void RealMemory::share_with_hooks(uint32_t object) {
  Object& facts = build_.kernel.objects[object];
  if (facts.variable.space != Space::private_memory || facts.private_offset) return;
  facts.private_offset = build_.kernel.private_bytes;
  build_.kernel.private_bytes += llvm::alignTo(2 * facts.variable.size, 16);
}

void RealMemory::mark_unset_outside_life(llvm::AllocaInst& variable, const Extent& extent) {
  std::vector<llvm::Instruction*> limits = limits_of_life(variable);
  if (limits.empty()) limits.push_back(prologue_end_);
  for (llvm::Instruction* limit : limits) {
    Builder builder(limit);
    builder.CreateMemSet(extent.unset, builder.getInt8(0xff), extent.size, llvm::Align(1));
  }
}

RealMemory::Extent RealMemory::make_extent(uint32_t object, llvm::Value& root) {
  const Object& facts = build_.kernel.objects[object];
  Builder builder(prologue_end_);
  llvm::Type* pointer = builder.getPtrTy();
  Extent extent{.size = builder.getInt64(facts.variable.size), .start = builder.getInt64(0)};
  if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&root)) {
    if (facts.private_offset) {
      extent.data = byte_offset(
          builder, load_member(builder, pointer, build_.item(), offsetof(ItemState, variables)),
          builder.getInt64(*facts.private_offset));
      extent.unset = byte_offset(builder, extent.data, extent.size);
    } else {
      extent.data = Build::scratch(builder, variable->getAllocatedType());
      extent.unset =
          Build::scratch(builder, llvm::ArrayType::get(builder.getInt8Ty(), facts.variable.size));
    }
    mark_unset_outside_life(*variable, extent);
    return extent;
  }
  auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&root);
  if (global && facts.variable.space == Space::constant) {
    extent.data = new llvm::GlobalVariable(build_.module, global->getValueType(), true,
                                           llvm::GlobalValue::ExternalLinkage,
                                           global->getInitializer(), constant_symbol(object));
    return extent;
  }
  llvm::Value* all = load_member(builder, pointer, build_.group(), offsetof(GroupState, objects));
  const auto member = [&](llvm::Type* type, size_t offset) {
    return load_member(builder, type, all, object * sizeof(ObjectState) + offset);
  };
  extent.data = member(pointer, offsetof(ObjectState, data));
  if (facts.variable.space == Space::local)
    extent.unset = member(pointer, offsetof(ObjectState, unset));
  if (facts.variable.size == 0) {
    extent.size = member(builder.getInt64Ty(), offsetof(ObjectState, size));
    extent.start = member(builder.getInt64Ty(), offsetof(ObjectState, start));
  }
  return extent;
}

const RealMemory::Extent& RealMemory::extent_of(uint32_t object) {
  const auto [entry, is_new] = extents_.try_emplace(object);
  if (is_new) entry->second = make_extent(object, *roots_.at(object));
  return entry->second;
}

void RealMemory::finish() {
  for (const auto& [object, root] : roots_) {
    const Object& facts = build_.kernel.objects[object];
    if (facts.private_offset ||
        (facts.variable.space == Space::constant && !facts.variable.argument))
      extent_of(object);
  }
  for (llvm::IntrinsicInst* call : instructions_of<llvm::IntrinsicInst>(*build_.step))
    if (call->isAssumeLikeIntrinsic() && call->getType()->isVoidTy()) call->eraseFromParent();
  Builder builder(prologue_end_);
  for (const auto& [object, root] : roots_) {
    if (build_.kernel.objects[object].variable.argument) continue;
    root->replaceAllUsesWith(
        builder.CreateIntToPtr(builder.getInt64(address_of(object)), root->getType()));
    if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(root))
      global->eraseFromParent();
    else
      llvm::cast<llvm::Instruction>(root)->eraseFromParent();
  }
  prologue_end_->eraseFromParent();
  build_.roots.clear();
}

}  // namespace clshadow::engine
