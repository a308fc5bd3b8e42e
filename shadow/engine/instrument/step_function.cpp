#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"
#include "shadow/model/text.h"

namespace clshadow::engine {
namespace {

Space space_numbered(unsigned number) {
  constexpr std::array kSpaces{Space::private_memory, Space::global, Space::constant, Space::local};
  return number < kSpaces.size() ? kSpaces.at(number) : Space::generic;
}

// Arguments that share an allocation share the facts on how it is used.
void join_aliases(Build& build, const Launch& launch, size_t index) {
  Kernel& kernel = build.kernel;
  for (size_t earlier = index; earlier-- > 0;)
    if (launch.arguments[earlier].kind == Argument::Kind::memory &&
        launch.arguments[earlier].allocation == launch.arguments[index].allocation)
      kernel.objects.back().storage = kernel.parameter_objects[earlier];
}

llvm::Value* pass_argument(Build& build, Builder& builder, llvm::Argument& parameter,
                           const Launch& launch) {
  const unsigned index = parameter.getArgNo();
  const Argument& argument = launch.arguments[index];
  const llvm::DataLayout& layout = build.module.getDataLayout();
  llvm::Type* type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
  if (!type->isPointerTy() && (argument.kind != Argument::Kind::value ||
                               argument.value.size() < layout.getTypeStoreSize(type)))
    throw NotCovered(cat("argument ", index, " does not fit its parameter"));
  llvm::Value* all =
      load_member(builder, builder.getPtrTy(), build.group(), offsetof(GroupState, arguments));
  llvm::Value* bytes = load_member(builder, builder.getPtrTy(), all, index * sizeof(char*));
  build.misalignments.push_back(argument.offset % kWidestAlignment);
  uint32_t& object = build.kernel.parameter_objects.emplace_back(kNullObject);
  Variable variable{.name = parameter.getName().str(), .argument = index};
  if (parameter.hasByValAttr()) {
    // The inliner gives the work-item a copy of its own, unless the kernel only reads.
    variable.space = Space::constant;
    variable.size = layout.getTypeAllocSize(type);
    object = build.add_object(std::move(variable));
    llvm::Value* pointer = builder.Insert(
        new llvm::IntToPtrInst(builder.getInt64(address_of(object)), parameter.getType()));
    build.roots[pointer] = object;
    return pointer;
  }
  llvm::Value* value = load_member(builder, type, bytes, 0);
  if (!type->isPointerTy() || argument.kind == Argument::Kind::sampler) return value;
  variable.space = space_numbered(type->getPointerAddressSpace());
  build.roots[value] = object = build.add_object(std::move(variable));
  build.kernel.objects[object].is_restrict = parameter.hasNoAliasAttr();
  if (argument.kind == Argument::Kind::memory) join_aliases(build, launch, index);
  return value;
}

void add_reached_memory(Build& build, const Launch& launch) {
  for (uint32_t i = 0; i < launch.allocations.size(); ++i)
    if (!launch.is_argument(i) && launch.allocations[i].variable.empty())
      build.add_object({.space = Space::global, .allocation = i});
}

void add_program_variables(Build& build, const Launch& launch) {
  const llvm::DataLayout& layout = build.module.getDataLayout();
  for (llvm::GlobalVariable& global : build.module.globals()) {
    Variable variable{.name = global.getName().rsplit('.').second.str(),
                      .space = space_numbered(global.getAddressSpace()),
                      .size = layout.getTypeAllocSize(global.getValueType()),
                      .strides = strides_of(global.getValueType(), layout)};
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> sources;
    global.getDebugInfo(sources);
    for (const llvm::DIGlobalVariableExpression* source : sources) {
      variable.name = source->getVariable()->getName().str();
      variable.place =
          place_in(source->getVariable()->getFilename(), source->getVariable()->getLine());
    }
    for (uint32_t i = 0; variable.space == Space::global && i < launch.allocations.size(); ++i)
      if (const Allocation& value = launch.allocations[i];
          value.variable == global.getName() && value.before.size() == variable.size)
        variable.allocation = i;
    if (variable.space != Space::local && !variable.allocation) {
      if (!global.hasInitializer() || (variable.space == Space::global && !global.isConstant()))
        throw NotCovered(
            cat("the value of the program's variable `", global.getName().str(), "` is not known"));
      variable.space = Space::constant;
    }
    build.roots[&global] = build.add_object(std::move(variable));
  }
}

void inline_everything(llvm::CallBase& first) {
  constexpr size_t kMostInstructions = 2'000'000;
  constexpr size_t kDeepest = 256;
  std::vector<std::pair<llvm::CallBase*, size_t>> pending{{&first, 0}};
  for (size_t size = 0; !pending.empty();) {
    const auto [call, depth] = pending.back();
    pending.pop_back();
    const llvm::Function* callee = call->getCalledFunction();
    // The engine calls its own functions by their addresses.
    if (llvm::isa<llvm::ConstantExpr>(call->getCalledOperand())) continue;
    if (!callee) throw NotCovered("the kernel has inline assembly, or calls through a pointer");
    if (callee->isDeclaration()) continue;
    const std::string name = callee->getName().str();
    if (depth > kDeepest) throw NotCovered(cat('`', name, "` calls itself"));
    size += callee->getInstructionCount();
    if (size > kMostInstructions)
      throw NotCovered("the kernel is too large with all its calls inlined");
    llvm::InlineFunctionInfo info;
    if (!llvm::InlineFunction(*call, info).isSuccess())
      throw NotCovered(cat('`', name, "` cannot be inlined"));
    for (llvm::CallBase* inner : info.InlinedCallSites) pending.emplace_back(inner, depth + 1);
  }
}

}  // namespace

void make_step_function(Build& build, llvm::Function& kernel, const Launch& launch) {
  if (kernel.arg_size() != launch.arguments.size())
    throw NotCovered("the kernel has another number of parameters in the engine");
  if (const llvm::MDNode* width = kernel.getMetadata("intel_reqd_sub_group_size"))
    build.kernel.required_sub_group_width = static_cast<uint32_t>(
        llvm::mdconst::extract<llvm::ConstantInt>(width->getOperand(0))->getZExtValue());
  Builder builder(build.module.getContext());
  llvm::Type* pointer = builder.getPtrTy();
  build.step = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt32Ty(), {pointer, pointer, pointer}, false),
      llvm::Function::ExternalLinkage, "", build.module);
  build.step->setDoesNotThrow();
  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", build.step));
  std::vector<llvm::Value*> arguments;
  for (llvm::Argument& parameter : kernel.args())
    arguments.push_back(pass_argument(build, builder, parameter, launch));
  llvm::CallInst* call = builder.CreateCall(&kernel, arguments);
  call->setAttributes(kernel.getAttributes());
  builder.CreateRet(builder.getInt32(0));
  inline_everything(*call);
  llvm::removeUnreachableBlocks(*build.step);
  for (llvm::Function& function : build.module)
    if (&function != build.step && !function.isDeclaration()) function.deleteBody();
  add_program_variables(build, launch);
  add_reached_memory(build, launch);
  renumber_markers(build);
}

}  // namespace clshadow::engine
