#include "shadow/source/parse/clang_setup.h"

#include <clang-c/Index.h>

#include "shadow/model/text.h"
#include "shadow/source/parse/clang_types.h"

namespace clshadow {
namespace {

std::vector<fs::path> llvm_roots() {
  // "Debian clang version 15.0.6"
  const std::string version = take_string(clang_getClangVersion());
  const size_t start = version.find("version ") + 8;
  const std::string major = version.substr(start, version.find('.', start) - start);
  return {cat("/usr/lib/llvm-", major), CLSHADOW_LLVM_ROOT};
}

}  // namespace

fs::path clang_program() {
  std::error_code ignored;
  for (const fs::path& root : llvm_roots())
    if (fs::exists(root / "bin/clang", ignored)) return root / "bin/clang";
  return {};
}

fs::path clang_header_folder() {
  std::error_code ignored;
  for (const fs::path& root : llvm_roots())
    for (const auto& version : fs::directory_iterator(root / "lib/clang", ignored))
      if (fs::exists(version.path() / "include/opencl-c-base.h", ignored))
        return version.path() / "include";
  return {};
}

std::vector<std::string> clang_arguments(const Unit& unit, const Device& device) {
  static const std::string headers = clang_header_folder();
  std::string extensions = "-cl-ext=-all";
  for (const std::string_view name : split(device.extensions, ' '))
    if (name.starts_with("cl_") || name.starts_with("__opencl_c_")) extensions += cat(",+", name);
  // A plain CPU target: for SPIR, clang's header claims extensions that the device may lack.
  std::vector<std::string> arguments{"-x",
                                     "cl",
                                     "--target=x86_64-unknown-linux-gnu",
                                     "-w",
                                     "-Wno-everything",
                                     "-nostdinc",
                                     "-isystem",
                                     headers,
                                     "-fbracket-depth=1024",
                                     "-Xclang",
                                     extensions,
                                     "-D__OPENCL_VERSION__=300",
                                     "-D__IMAGE_SUPPORT__=1"};
  for (const std::string_view option : split(unit.options, ' '))
    if (option.starts_with("-cl-std=") || option == "-cl-fast-relaxed-math" ||
        option == "-cl-single-precision-constant")
      arguments.emplace_back(option);
  return arguments;
}

}  // namespace clshadow
