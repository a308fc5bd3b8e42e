#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "shadow/engine/instrument/access_plan.h"
#include "shadow/engine/instrument/markers.h"

namespace clshadow::engine {
namespace {

bool is_word(const llvm::Type* type) { return type->isIntegerTy(32) || type->isIntegerTy(64); }

// A loop that waits does nothing that another work-item could see.
bool only_waits(const Build& build, const llvm::Loop& loop) {
  for (const llvm::BasicBlock* block : loop.blocks())
    for (const llvm::Instruction& instruction : *block) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      const std::optional<uint32_t> meeting = meeting_at(instruction);
      if ((store && store->getPointerAddressSpace() != 0) ||
          (meeting && build.kernel.sites[*meeting].meeting != Meeting::yield))
        return false;
    }
  return true;
}

bool decides_exit(const llvm::Value& value, const llvm::Loop& loop, int depth = 0) {
  return depth < 6 && llvm::any_of(value.users(), [&](const llvm::User* user) {
           const auto* instruction = llvm::cast<llvm::Instruction>(user);
           if (!loop.contains(instruction)) return false;
           return instruction->isTerminator() ? loop.isLoopExiting(instruction->getParent())
                                              : decides_exit(*user, loop, depth + 1);
         });
}

void make_atomic(Build& build, llvm::Instruction& access) {
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  llvm::Type* type = llvm::getLoadStoreType(&access);
  const uint32_t bytes = type->getIntegerBitWidth() / 8;
  const uint32_t site =
      build.add_site(access, {.bytes = bytes,
                              .alignment = bytes,
                              .action = Step::Action::atomic,
                              .acquires = !store,
                              .releases = store != nullptr,
                              .operation = store ? Operation::exchange : Operation::load,
                              .scalar = scalar_of(type, true)});
  Builder builder(&access);
  llvm::Value* old = build.call_atomic(builder, site, llvm::getLoadStorePointerOperand(&access),
                                       store ? store->getValueOperand() : nullptr, nullptr);
  replace(access, store ? nullptr : from_word(builder, old, type));
  build.kernel.order_matters = true;
}

}  // namespace

void adopt_plain_synchronization(Build& build) {
  std::vector<HookedAccess> atomics = build.hooked;
  std::erase_if(atomics, [&](const HookedAccess& access) {
    return build.kernel.sites[access.site].action != Step::Action::atomic;
  });
  if (atomics.empty()) return;
  const llvm::DominatorTree dominators(*build.step);
  const llvm::LoopInfo loops(dominators);
  const auto unlocks = [&](const llvm::StoreInst& store, const HookedAccess& atomic) {
    const Operation operation = build.kernel.sites[atomic.site].operation;
    return (operation == Operation::compare_exchange || operation == Operation::exchange) &&
           !atomic.call->use_empty() && dominators.dominates(atomic.call, &store) &&
           is_same_address(store.getPointerOperand(), atomic.pointer);
  };
  const auto waits = [&](const llvm::LoadInst& load, const HookedAccess& atomic) {
    const llvm::Loop* loop = loops.getLoopFor(load.getParent());
    return load.isVolatile() && loop &&
           llvm::getUnderlyingObject(load.getPointerOperand(), 0) ==
               llvm::getUnderlyingObject(atomic.pointer, 0) &&
           decides_exit(load, *loop) && only_waits(build, *loop);
  };
  std::vector<llvm::Instruction*> adopted = instructions_of(*build.step);
  std::erase_if(adopted, [&](llvm::Instruction* access) {
    return !llvm::getLoadStorePointerOperand(access) || !is_word(llvm::getLoadStoreType(access)) ||
           llvm::none_of(atomics, [&](const HookedAccess& atomic) {
             const auto* store = llvm::dyn_cast<llvm::StoreInst>(access);
             return store ? unlocks(*store, atomic)
                          : waits(*llvm::cast<llvm::LoadInst>(access), atomic);
           });
  });
  for (llvm::Instruction* access : adopted) make_atomic(build, *access);
}

}  // namespace clshadow::engine
