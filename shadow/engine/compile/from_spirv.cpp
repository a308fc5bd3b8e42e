#include "shadow/engine/compile/from_spirv.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "shadow/engine/kernel.h"
#include "shadow/model/text.h"
#include "shadow/source/spirv/plain_module.h"
#include "shadow/system/files.h"
#include "shadow/system/memory_file.h"
#include "shadow/system/program_output.h"

namespace clshadow::engine {
namespace {

// The translator's own program, since Debian 12 has none for this version of LLVM to link.
std::string bitcode_of(const std::string& module, std::span<const SpecializationConstant> given) {
  const Descriptor input = memory_file_of("clshadow-spirv", module);
  if (!input) throw NotCovered(cat("the SPIR-V cannot be passed on (", error_text(), ')'));
  std::vector<std::string> command{
      CLSHADOW_SPIRV_TRANSLATOR, "-r", "--spirv-target-env=CL2.0", "-o", "-", "/dev/stdin"};
  std::vector<std::string> constants;
  for (const SpecializationConstant& constant : given) {
    uint64_t bits = 0;
    constant.value.copy(reinterpret_cast<char*>(&bits), sizeof bits);
    constants.push_back(cat(constant.id, ":i", 8 * constant.value.size(), ':', bits));
  }
  if (!constants.empty()) command.push_back("--spec-const=" + join(constants, " "));
  return output_of(std::move(command), current_environment(), input.get());
}

// Turns the calls of the line marker into the places of the instructions behind them.
class LineRestorer {
 public:
  LineRestorer(llvm::Module& module, const std::vector<spirv::LineChain>& chains)
      : builder_(module),
        chains_(chains),
        unit_(builder_.createCompileUnit(llvm::dwarf::DW_LANG_OpenCL,
                                         builder_.createFile("spirv", ""), "", true, "", 0)) {}

  void restore(llvm::Function& function, const llvm::Function& marker) {
    llvm::DISubprogram* scope =
        builder_.createFunction(unit_, function.getName(), "", unit_->getFile(), 0,
                                builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), 0,
                                llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
    function.setSubprogram(scope);
    for (llvm::BasicBlock& block : function) {
      llvm::DILocation* place = location_of({{}}, scope);
      for (llvm::Instruction& one : llvm::make_early_inc_range(block)) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&one);
        one.setDebugLoc(place);
        if (!call || call->getCalledFunction() != &marker) continue;
        const auto* number = llvm::cast<llvm::ConstantInt>(call->getArgOperand(0));
        place = location_of(chains_.at(number->getZExtValue() - 1), scope);
        call->eraseFromParent();
      }
    }
    builder_.finalizeSubprogram(scope);
  }

 private:
  // A SYCL kernel is wrapped in the library's code, and most of what it calls is the library's too.
  llvm::DILocation* location_of(const spirv::LineChain& chain, llvm::DISubprogram* scope) {
    llvm::DILocation* outer = llvm::DILocation::get(scope->getContext(), 0, 0, scope);
    for (const auto& [file, line] : llvm::reverse(chain))
      if (!file.empty() && !contains(file, "/include/sycl/") && !contains(file, "/include/c++/"))
        outer = llvm::DILocation::get(
            scope->getContext(), line, 0,
            builder_.createLexicalBlockFile(scope, builder_.createFile(file, "")), outer);
    return outer;
  }

  llvm::DIBuilder builder_;
  const std::vector<spirv::LineChain>& chains_;
  llvm::DICompileUnit* unit_;
};

// The checks take copies only of a fixed length.
void expand_copies(llvm::Function& function) {
  std::vector<llvm::MemIntrinsic*> copies;
  for (llvm::Instruction& one : llvm::instructions(function))
    if (auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&one);
        copy && !llvm::isa<llvm::ConstantInt>(copy->getLength()))
      copies.push_back(copy);
  const llvm::TargetTransformInfo target(function.getParent()->getDataLayout());
  for (llvm::MemIntrinsic* copy : copies) {
    if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(copy))
      llvm::expandMemSetAsLoop(fill);
    else if (auto* plain = llvm::dyn_cast<llvm::MemCpyInst>(copy))
      llvm::expandMemCpyAsLoop(plain, target);
    else
      continue;
    copy->eraseFromParent();
  }
}

std::unique_ptr<llvm::Module> translate_part(const spirv::Part& part,
                                             std::span<const SpecializationConstant> constants,
                                             llvm::LLVMContext& context) {
  const spirv::PlainModule plain = spirv::plain_module(part);
  const std::string bitcode = bitcode_of(plain.bytes, constants);
  auto parsed = llvm::parseBitcodeFile({bitcode, "spirv"}, context);
  if (!parsed) {
    llvm::consumeError(parsed.takeError());
    throw NotCovered(CLSHADOW_SPIRV_TRANSLATOR " is missing, or cannot read the SPIR-V");
  }
  std::unique_ptr<llvm::Module> module = std::move(*parsed);
  if (module->getDataLayout().getPointerSize() != sizeof(uint64_t))
    throw NotCovered("the SPIR-V has 32-bit pointers");
  if (llvm::Function* marker = module->getFunction(spirv::kLineMarker)) {
    LineRestorer lines(*module, plain.chains);
    for (llvm::Function& function : *module)
      if (!function.isDeclaration()) lines.restore(function, *marker);
  }
  for (llvm::Function& function : *module) expand_copies(function);
  if (llvm::GlobalVariable* record = module->getNamedGlobal(spirv::kFailedAssertion))
    record->setConstant(true);
  return module;
}

}  // namespace

std::vector<std::unique_ptr<llvm::Module>> translate_spirv(const Launch& launch,
                                                           llvm::LLVMContext& context) {
  std::vector<std::unique_ptr<llvm::Module>> modules;
  std::span<const SpecializationConstant> constants = launch.program->constants;
  for (const spirv::Part& part : spirv::parts_for(launch.program->spirv, launch.kernel)) {
    if (!part.needed.empty()) modules.push_back(translate_part(part, constants, context));
    constants = {};
  }
  if (modules.empty()) throw NotCovered("the kernel is not in the program");
  return modules;
}

}  // namespace clshadow::engine
