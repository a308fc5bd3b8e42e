// Work-items take turns on one thread. Each keeps what it needs across a meeting in a frame of its
// own, so that a turn costs one call.

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"
#include "shadow/engine/run/hooks.h"

namespace clshadow::engine {
namespace {

using Blocks = llvm::SmallPtrSet<const llvm::BasicBlock*, 32>;

// Walks back from each use towards the definition.
bool lives_into(const llvm::Instruction& value, const Blocks& resumptions) {
  std::vector<const llvm::BasicBlock*> pending;
  for (const llvm::Use& use : value.uses()) {
    const auto* merge = llvm::dyn_cast<llvm::PHINode>(use.getUser());
    pending.push_back(merge ? merge->getIncomingBlock(use)
                            : llvm::cast<llvm::Instruction>(use.getUser())->getParent());
  }
  Blocks seen{value.getParent()};
  while (!pending.empty()) {
    const llvm::BasicBlock* block = pending.back();
    pending.pop_back();
    if (!seen.insert(block).second) continue;
    if (resumptions.contains(block)) return true;
    pending.insert(pending.end(), llvm::pred_begin(block), llvm::pred_end(block));
  }
  return false;
}

void move_variables_to_frame(Build& build, Builder& builder) {
  const llvm::DataLayout& layout = build.module.getDataLayout();
  uint64_t& size = build.kernel.frame_bytes;
  llvm::Align widest(8);
  for (llvm::IntrinsicInst* call : instructions_of<llvm::IntrinsicInst>(*build.step))
    if (call->isLifetimeStartOrEnd()) call->eraseFromParent();
  for (llvm::AllocaInst* variable : instructions_of<llvm::AllocaInst>(*build.step)) {
    size = llvm::alignTo(size, variable->getAlign());
    widest = std::max(widest, variable->getAlign());
    llvm::Value* slot = byte_offset(builder, build.step->getArg(2), builder.getInt64(size));
    size += *variable->getAllocationSize(layout);
    replace(*variable, slot);
  }
  size = llvm::alignTo(size, widest);
}

}  // namespace

void make_loops_stoppable(Build& build) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(*build.step, back_edges);
  Blocks done;
  for (const auto& [from, to] : back_edges) {
    if (!done.insert(from).second) continue;
    auto* end = const_cast<llvm::Instruction*>(from->getTerminator());
    Builder builder(end);
    llvm::Value* flag = builder.CreateLoad(
        builder.getInt8Ty(), host_pointer(builder, reinterpret_cast<uintptr_t>(&stop_requested)),
        true);
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
        builder.CreateIsNotNull(flag), end, true,
        llvm::MDBuilder(builder.getContext()).createBranchWeights(1, 1 << 20)));
    build.call_hook(builder, hook::stop, {})->setDoesNotReturn();
  }
}

void split_at_meetings(Build& build) {
  llvm::Function& step = *build.step;
  std::vector<llvm::Instruction*> meetings = instructions_of(step);
  std::erase_if(meetings, [](const llvm::Instruction* one) { return !meeting_at(*one); });
  build.kernel.has_meetings = !meetings.empty();
  if (meetings.empty()) return;

  Blocks resumptions;
  for (llvm::Instruction* meeting : meetings)
    resumptions.insert(meeting->getParent()->splitBasicBlock(meeting->getNextNode()));
  std::vector<llvm::Instruction*> kept = instructions_of(step);
  std::erase_if(kept, [&](const llvm::Instruction* value) {
    return llvm::isa<llvm::AllocaInst>(value) || !lives_into(*value, resumptions);
  });
  for (llvm::Instruction* value : kept) llvm::DemoteRegToStack(*value);

  llvm::BasicBlock* start = &step.getEntryBlock();
  Builder builder(llvm::BasicBlock::Create(step.getContext(), "", &step, start));
  move_variables_to_frame(build, builder);
  llvm::Value* resume =
      byte_offset(builder, build.item(), builder.getInt64(offsetof(ItemState, resume)));
  llvm::SwitchInst* choice =
      builder.CreateSwitch(builder.CreateLoad(builder.getInt64Ty(), resume), start);
  for (llvm::Instruction* meeting : meetings) {
    llvm::BasicBlock* block = meeting->getParent();
    llvm::ConstantInt* number = builder.getInt64(choice->getNumCases() + 1);
    choice->addCase(number, block->getSingleSuccessor());
    block->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(block);
    builder.CreateStore(number, resume);
    builder.CreateRet(builder.getInt32(*meeting_at(*meeting)));
    meeting->eraseFromParent();
  }
  step.addParamAttr(2, llvm::Attribute::NoAlias);
}

}  // namespace clshadow::engine
