#include "shadow/engine/compile/compiler.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "shadow/engine/builtins/call.h"
#include "shadow/engine/compile/front_end.h"
#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"
#include "shadow/engine/instrument/real_memory.h"
#include "shadow/model/text.h"

namespace clshadow::engine {
namespace {

constexpr const char* kStepSymbol = "clshadow_step";

// Nothing here moves code across a meeting, which would only make the frames larger.
constexpr const char* kBeforeChecksExpand =
    "sroa,early-cse,simplifycfg,instcombine,loop(loop-rotate,indvars),"
    "loop-unroll<O2;no-partial;no-runtime;no-upperbound;no-peeling;full-unroll-max=32>,"
    "sroa,early-cse,instcombine,simplifycfg";
constexpr const char* kAfterMeetingsSplit = "early-cse,simplifycfg,adce";

template <class T>
T or_refuse(llvm::Expected<T> result) {
  if (!result) throw NotCovered(cat("LLVM failed (", llvm::toString(result.takeError()), ')'));
  return std::move(*result);
}

// The kernel and what it uses, so that the cost does not grow with the rest of the program.
std::unique_ptr<llvm::Module> extract_kernel(const llvm::Module& program, const std::string& name) {
  const llvm::Function* kernel = program.getFunction(name);
  if (!kernel || kernel->isDeclaration()) throw NotCovered("the kernel is not in the program");
  llvm::SmallPtrSet<const llvm::Value*, 32> used{kernel};
  std::vector<const llvm::User*> pending{kernel};
  const auto visit = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operands())
      if (llvm::isa_and_nonnull<llvm::Constant>(operand) && used.insert(operand).second)
        pending.push_back(llvm::cast<llvm::Constant>(operand));
  };
  while (!pending.empty()) {
    const llvm::User* next = pending.back();
    pending.pop_back();
    visit(*next);
    if (const auto* function = llvm::dyn_cast<llvm::Function>(next))
      for (const llvm::BasicBlock& block : *function) llvm::for_each(block, visit);
  }
  llvm::ValueToValueMapTy copies;
  auto module = llvm::CloneModule(program, copies,
                                  [&](const llvm::GlobalValue* one) { return used.contains(one); });
  for (llvm::GlobalVariable& global : llvm::make_early_inc_range(module->globals()))
    if (global.use_empty()) global.eraseFromParent();
  return module;
}

void run_passes(llvm::Function& function, llvm::TargetMachine& machine, const char* pipeline) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  llvm::FunctionPassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(function, functions);
}

// The checks go in before the optimiser can exploit what they look for.
void instrument(Build& build, const EngineJob& job, llvm::TargetMachine& machine) {
  const Launch& launch = job.launch;
  for (llvm::Function& function : build.module) {
    if (function.isDeclaration()) continue;
    llvm::removeUnreachableBlocks(function);
    // Compilers to SPIR-V widen every vector of three that they store.
    if (launch.program->spirv.empty()) mark_fourth_lanes(build, function);
    mark_types(function);
    narrow_to_lanes(function);
    mark_member_arrays(function);
    promote_variables(build, function);
    if (job.options.sees_non_finite) mark_non_finite(build, function);
    lower_plain_built_ins(build, function);
    mark_signed_overflow(build, function);
    define_arithmetic(build, function);
  }
  make_step_function(build, *build.module.getFunction(launch.kernel), launch);
  promote_variables(build, *build.step);
  run_passes(*build.step, machine, "dce");
  lower_stateful_built_ins(build);
  prepare_meetings(build);
  check_accesses(build);
  llvm::StripDebugInfo(build.module);
}

void optimize(Build& build, llvm::TargetMachine& machine) {
  const bool fully = build.kernel.is_optimized;
  run_passes(*build.step, machine, fully ? kBeforeChecksExpand : "sroa,early-cse");
  expand_markers(build);
  make_loops_stoppable(build);
  split_at_meetings(build);
  if (fully) run_passes(*build.step, machine, kAfterMeetingsSplit);
  std::string problem;
  if (llvm::raw_string_ostream out(problem); llvm::verifyFunction(*build.step, &out))
    throw NotCovered(cat("the engine made faulty code (", problem.substr(0, 200), ')'));
}

// The code depends on which arguments share memory, and on where their pointers start.
std::string kernel_key(const EngineJob& job) {
  std::string key = cat(job.launch.program->digest, job.extensions, job.options.traces ? '+' : '/',
                        job.options.sees_non_finite ? '+' : '/',
                        job.options.sees_aliasing ? '+' : '/', job.launch.kernel);
  for (const Argument& argument : job.launch.arguments)
    key += cat('/', static_cast<int>(argument.kind), ':', argument.allocation, ':',
               argument.offset % kWidestAlignment, ':', argument.value.size());
  for (const Allocation& allocation : job.launch.allocations) key += cat('/', allocation.variable);
  return key;
}

struct KeepGoing : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& /*info*/) override { return true; }
};

}  // namespace

struct Compiler::State {
  struct Compiled {
    Kernel kernel;
    std::unique_ptr<llvm::orc::LLJIT> code;
  };

  const llvm::Module& program_of(const EngineJob& job) {
    const Program& text = *job.launch.program;
    if (std::string key =
            cat(text.digest, job.extensions, text.spirv.empty() ? "" : job.launch.kernel);
        key != program_key) {
      program = read_program(job.launch, job.extensions, *context.getContext());
      program_key = std::move(key);
    }
    return *program;
  }

  Compiled compile(const EngineJob& job, Tier tier) {
    auto target = or_refuse(llvm::orc::JITTargetMachineBuilder::detectHost());
    target.setCodeGenOptLevel(tier == Tier::quick ? llvm::CodeGenOpt::None
                                                  : llvm::CodeGenOpt::Less);
    const auto machine = or_refuse(target.createTargetMachine());
    std::unique_ptr<llvm::Module> module = extract_kernel(program_of(job), job.launch.kernel);
    // Both lay every OpenCL type out alike.
    module->setTargetTriple(machine->getTargetTriple().str());
    module->setDataLayout(machine->createDataLayout());
    Build build{*module,
                {.is_optimized = tier == Tier::optimized,
                 .is_traced = job.options.traces,
                 .sees_aliasing = job.options.sees_aliasing}};
    instrument(build, job, *machine);
    build.step->setName(kStepSymbol);
    optimize(build, *machine);

    auto code = or_refuse(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(target).create());
    code->getMainJITDylib().addGenerator(
        or_refuse(llvm::orc::DynamicLibrarySearchGenerator::GetForCurrentProcess('\0')));
    llvm::cantFail(code->addIRModule({std::move(module), context}));
    Kernel& kernel = build.kernel;
    kernel.step = or_refuse(code->lookup(kStepSymbol)).toPtr<StepFunction>();
    for (uint32_t i = 0; i < kernel.objects.size(); ++i)
      if (const Variable& variable = kernel.objects[i].variable;
          variable.space == Space::constant && !variable.argument)
        kernel.objects[i].constant_data =
            or_refuse(code->lookup(constant_symbol(i))).toPtr<const char*>();
    return {std::move(kernel), std::move(code)};
  }

  llvm::orc::ThreadSafeContext context{std::make_unique<llvm::LLVMContext>()};
  std::string program_key;
  std::unique_ptr<llvm::Module> program;
  std::map<std::string, Compiled> kernels;
};

Compiler::Compiler() : state_(std::make_unique<State>()) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  state_->context.getContext()->setDiagnosticHandler(std::make_unique<KeepGoing>());
  // Left alone, old SPIR-V bitcode would turn the context to typed pointers.
  state_->context.getContext()->setOpaquePointers(true);
}

Compiler::~Compiler() = default;

const Kernel& Compiler::compile(const EngineJob& job, Tier tier) {
  const std::string key = kernel_key(job);
  const auto known = state_->kernels.find(key);
  if (known != state_->kernels.end() && (known->second.kernel.is_optimized || tier == Tier::quick))
    return known->second.kernel;
  return (state_->kernels[key] = state_->compile(job, tier)).kernel;
}

}  // namespace clshadow::engine
