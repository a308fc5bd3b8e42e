#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"

namespace clshadow::engine {
namespace {

std::vector<llvm::Instruction*> resets_of(llvm::AllocaInst& variable) {
  std::vector<llvm::Instruction*> resets = limits_of_life(variable);
  resets.push_back(variable.getNextNode());
  return resets;
}

// clang keeps a function's result in a variable of this name.
Site site_for_read(Build& build, llvm::AllocaInst& variable, std::optional<uint32_t>& object) {
  const llvm::DISubprogram* function = variable.getFunction()->getSubprogram();
  if (function && variable.getName() == "retval")
    return {.kind = Sighting::Kind::missing_return,
            .related = {place_in(function->getFilename(), function->getLine())},
            .function = function->getName().str()};
  if (!object) object = build.add_object(variable_of(variable));
  return {.object = *object, .action = Step::Action::read, .kind = Sighting::Kind::unset};
}

// Returns a variable that says whether this one is unset.
llvm::AllocaInst* watch_number(Build& build, llvm::AllocaInst& variable) {
  Builder builder(&variable);
  llvm::Type* type = variable.getAllocatedType();
  llvm::Type* mask = builder.getIntNTy(type->getPrimitiveSizeInBits());
  llvm::AllocaInst* unset = builder.CreateAlloca(mask);
  std::optional<uint32_t> object;
  for (llvm::User* user : llvm::to_vector(variable.users())) {
    auto* at = llvm::cast<llvm::Instruction>(user);
    builder.SetInsertPoint(at);
    if (llvm::isa<llvm::StoreInst>(at))
      builder.CreateStore(llvm::Constant::getNullValue(mask), unset);
    if (!llvm::isa<llvm::LoadInst>(at)) continue;
    const uint32_t site = build.add_site(*at, site_for_read(build, variable, object));
    replace(*at, unless_unset(builder, builder.CreateLoad(type, &variable),
                              builder.CreateLoad(mask, unset), site, builder.getInt64(0)));
  }
  for (llvm::Instruction* reset : resets_of(variable)) {
    builder.SetInsertPoint(reset);
    builder.CreateStore(llvm::Constant::getAllOnesValue(mask), unset);
    builder.CreateStore(llvm::Constant::getNullValue(type), &variable);
  }
  return unset;
}

void watch_pointer(llvm::AllocaInst& variable) {
  for (llvm::Instruction* reset : resets_of(variable)) {
    Builder builder(reset);
    builder.CreateStore(builder.CreateIntToPtr(builder.getInt64(address_of(kUnsetObject)),
                                               variable.getAllocatedType()),
                        &variable);
  }
}

}  // namespace

std::vector<llvm::Instruction*> limits_of_life(llvm::AllocaInst& variable) {
  std::vector<llvm::Instruction*> limits;
  for (llvm::User* user : variable.users())
    if (auto* limit = llvm::cast<llvm::Instruction>(user); limit->isLifetimeStartOrEnd())
      limits.push_back(limit);
  return limits;
}

std::vector<uint64_t> strides_of(llvm::Type* type, const llvm::DataLayout& layout) {
  std::vector<uint64_t> strides;
  while (type->isArrayTy())
    strides.push_back(layout.getTypeAllocSize(type = type->getArrayElementType()));
  return strides;
}

Variable variable_of(llvm::AllocaInst& variable) {
  const llvm::DataLayout& layout = variable.getModule()->getDataLayout();
  const std::optional<llvm::TypeSize> size = variable.getAllocationSize(layout);
  if (!size) throw NotCovered("the kernel has an array of variable length");
  Variable facts{.size = *size, .strides = strides_of(variable.getAllocatedType(), layout)};
  for (const llvm::DbgDeclareInst* declaration : llvm::FindDbgDeclareUses(&variable)) {
    const llvm::DILocalVariable* source = declaration->getVariable();
    facts.name = source->getName().str();
    facts.place = place_in(source->getFilename(), source->getLine());
  }
  return facts;
}

void promote_variables(Build& build, llvm::Function& function) {
  // A pointer in a register may free the variable that it points to.
  for (;;) {
    std::vector<llvm::AllocaInst*> promoted;
    for (llvm::AllocaInst* variable : instructions_of<llvm::AllocaInst>(function)) {
      llvm::Type* type = variable->getAllocatedType();
      if (is_unchecked(*variable) || type->isAggregateType() || !variable->isStaticAlloca() ||
          !llvm::isAllocaPromotable(variable))
        continue;
      if (type->isPointerTy())
        watch_pointer(*variable);
      else
        promoted.push_back(watch_number(build, *variable));
      for (llvm::DbgDeclareInst* declaration : llvm::FindDbgDeclareUses(variable))
        declaration->eraseFromParent();
      promoted.push_back(variable);
    }
    if (promoted.empty()) return;
    llvm::DominatorTree dominators(function);
    llvm::PromoteMemToReg(promoted, dominators);
    drop_idle_markers(function);
  }
}

}  // namespace clshadow::engine
