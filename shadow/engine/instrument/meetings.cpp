#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"
#include "shadow/engine/run/hooks.h"

namespace clshadow::engine {
namespace {

// The conditions that decide whether a work-item gets to the block, innermost first.
std::vector<Place> conditions_above(const llvm::BasicBlock* block,
                                    const llvm::DominatorTree& dominators,
                                    const llvm::PostDominatorTree& followers) {
  std::vector<Place> places;
  for (const llvm::DomTreeNode* node = dominators.getNode(block)->getIDom();
       node && places.size() < 3; node = node->getIDom()) {
    const llvm::Instruction* branch = node->getBlock()->getTerminator();
    if (branch->getNumSuccessors() < 2 || followers.dominates(block, node->getBlock())) continue;
    block = node->getBlock();
    if (const std::vector<Place> at = places_of(*branch); !at.empty()) places.push_back(at[0]);
  }
  return places;
}

bool is_volatile_read_of_shared_memory(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  return load && load->isVolatile() && load->getPointerAddressSpace() != 0;
}

void give_way_after(Build& build, llvm::Instruction& poll) {
  Builder builder(poll.getNextNode());
  llvm::CallInst* is_due = build.call_hook(builder, hook::should_yield,
                                           {builder.getInt1(llvm::isa<llvm::LoadInst>(poll))});
  llvm::Value* condition = builder.CreateIsNotNull(is_due);
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(condition, &*builder.GetInsertPoint(), false));
  meet(builder, build.add_site(poll, {.meeting = Meeting::yield}));
}

}  // namespace

void prepare_meetings(Build& build) {
  const llvm::DominatorTree dominators(*build.step);
  const llvm::PostDominatorTree followers(*build.step);
  const llvm::LoopInfo loops(dominators);
  std::vector<llvm::Instruction*> polls;
  for (llvm::Instruction* instruction : instructions_of(*build.step)) {
    if (const std::optional<uint32_t> site = meeting_at(*instruction))
      build.kernel.sites[*site].related =
          conditions_above(instruction->getParent(), dominators, followers);
    if (is_volatile_read_of_shared_memory(*instruction)) polls.push_back(instruction);
  }
  for (const HookedAccess& access : build.hooked) {
    Site& site = build.kernel.sites[access.site];
    if (site.action == Step::Action::atomic && !access.call->use_empty())
      polls.push_back(access.call);
    if (site.is_asynchronous)
      site.related = conditions_above(access.call->getParent(), dominators, followers);
  }
  std::erase_if(polls,
                [&](llvm::Instruction* poll) { return !loops.getLoopFor(poll->getParent()); });
  for (llvm::Instruction* poll : polls) give_way_after(build, *poll);
}

}  // namespace clshadow::engine
