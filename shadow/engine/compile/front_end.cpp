#include "shadow/engine/compile/front_end.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Linker/Linker.h>

#include "shadow/engine/compile/from_spirv.h"
#include "shadow/engine/kernel.h"
#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow::engine {
namespace {

fs::path header_folder() {
  std::error_code ignored;
  for (const auto& version :
       fs::directory_iterator(fs::path(CLSHADOW_LLVM_ROOT) / "lib/clang", ignored))
    if (fs::exists(version.path() / "include/opencl-c-base.h", ignored))
      return version.path() / "include";
  throw NotCovered("clang's OpenCL headers are missing");
}

std::vector<std::string> front_end_arguments(const Unit& unit, const std::string& extensions) {
  // With __SPIR__, clang's header would claim extensions that the device lacks. -O1 only brings
  // the lifetimes of variables and the types of accesses, since no pass runs. -w leaves the
  // warnings that clang 16 has made errors, as for an implicit `int`.
  std::vector<std::string> arguments{"-triple",
                                     "spir64-unknown-unknown",
                                     "-x",
                                     "cl",
                                     "-w",
                                     "-Wno-everything",
                                     "-O1",
                                     "-disable-llvm-passes",
                                     "-fpreserve-vec3-type",
                                     "-fgnuc-version=4.2.1",
                                     "-debug-info-kind=limited",
                                     "-fdebug-compilation-dir=/",
                                     "-fbracket-depth",
                                     "1024",
                                     "-finclude-default-header",
                                     "-nostdsysteminc",
                                     "-internal-isystem",
                                     header_folder(),
                                     "-U__SPIR__",
                                     "-U__SPIR64__",
                                     "-U__SPIR",
                                     "-U__SPIR64",
                                     "-D__OPENCL_VERSION__=300",
                                     "-D__IMAGE_SUPPORT__=1"};
  // Only the slow header has Intel's functions.
  if (!contains(unit.source, "intel_sub_group_"))
    arguments.emplace_back("-fdeclare-opencl-builtins");
  std::string enabled = "-cl-ext=-all";
  const bool has_features = contains(unit.options, "CL3.");
  for (const std::string_view name : split(extensions, ' ')) {
    if (!name.starts_with("cl_") && !name.starts_with("__opencl_c_")) continue;
    enabled += cat(",+", name);
    // clang defines only the names that change how it compiles.
    if (name.starts_with("cl_khr_subgroup_") || name == "cl_ext_float_atomics" ||
        (has_features && name.starts_with("__")))
      arguments.push_back(cat("-D", name, "=1"));
  }
  arguments.push_back(enabled);
  for (const std::string_view option : split(unit.options, ' ')) {
    if (option.starts_with("-cl-std=") || option == "-cl-single-precision-constant")
      arguments.emplace_back(option);
    if (option == "-cl-fast-relaxed-math") arguments.emplace_back("-D__FAST_RELAXED_MATH__=1");
  }
  return arguments;
}

std::unique_ptr<llvm::Module> compile_unit(const Unit& unit, const std::string& extensions,
                                           llvm::LLVMContext& context) {
  clang::TextDiagnosticBuffer messages;
  clang::CompilerInstance compiler;
  set_up(compiler, messages, unit, extensions, {std::string(kMainFile)});
  compiler.getPreprocessorOpts().addRemappedFile(
      kMainFile, llvm::MemoryBuffer::getMemBufferCopy(unit.source).release());
  clang::EmitLLVMOnlyAction action(&context);
  std::unique_ptr<llvm::Module> module =
      compiler.ExecuteAction(action) ? action.takeModule() : nullptr;
  if (module) return module;
  throw NotCovered(
      cat("clang cannot compile the kernel", messages.err_begin() == messages.err_end()
                                                 ? ""
                                                 : cat(" (", messages.err_begin()->second, ')')));
}

}  // namespace

void set_up(clang::CompilerInstance& compiler, clang::DiagnosticConsumer& messages,
            const Unit& unit, const std::string& extensions,
            const std::vector<std::string>& last_arguments) {
  std::vector<std::string> arguments = front_end_arguments(unit, extensions);
  arguments.insert(arguments.end(), last_arguments.begin(), last_arguments.end());
  std::vector<const char*> pointers;
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  compiler.createDiagnostics(&messages, false);
  clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), pointers,
                                            compiler.getDiagnostics());
  compiler.createDiagnostics(&messages, false);
  compiler.getDiagnosticOpts().ShowCarets = false;
}

std::unique_ptr<llvm::Module> read_program(const Launch& launch, const std::string& extensions,
                                           llvm::LLVMContext& context) {
  const Program& program = *launch.program;
  std::vector<std::unique_ptr<llvm::Module>> parts;
  if (!program.spirv.empty())
    parts = translate_spirv(launch, context);
  else
    for (const Unit& unit : program.units) parts.push_back(compile_unit(unit, extensions, context));
  std::unique_ptr<llvm::Module> whole;
  for (std::unique_ptr<llvm::Module>& part : parts) {
    // A function that is only `inline` has no definition to link in C99, yet drivers inline it.
    for (llvm::Function& function : *part)
      if (function.hasAvailableExternallyLinkage())
        function.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (!whole)
      whole = std::move(part);
    else if (llvm::Linker::linkModules(*whole, std::move(part)))
      throw NotCovered("the program's units do not link");
  }
  return whole;
}

}  // namespace clshadow::engine
