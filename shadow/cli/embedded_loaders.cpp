#include "shadow/cli/embedded_loaders.h"

#include <llvm/Object/ELFObjectFile.h>

#include "shadow/model/text.h"
#include "shadow/system/own_programs.h"
#include "shadow/system/program_output.h"

namespace clshadow {
namespace {

constexpr const char* kListPackageFolders =
    "import sys; print(*(p for p in sys.path[1:] if p.endswith('-packages')), sep='\\n')";

bool is_deaf_loader(std::string_view file) {
  return contains(file, "/etc/OpenCL/vendors") && contains(file, "clIcdGetPlatformIDsKHR") &&
         !contains(file, "OPENCL_LAYERS");
}

// The symbols come first, which spares reading all of a large library.
bool exports_own_loader(const fs::path& path) {
  if (path.filename().string().starts_with("libOpenCL")) return false;
  auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(path.string()));
  const auto* elf =
      file ? llvm::dyn_cast<llvm::object::ELFObjectFileBase>(file->getBinary()) : nullptr;
  if (!elf) return false;
  for (const llvm::object::ELFSymbolRef& symbol : elf->getDynamicSymbolIterators())
    if (llvm::expectedToOptional(symbol.getName()) == llvm::StringRef("clGetPlatformIDs"))
      return symbol.getSize() > 0 && is_deaf_loader(elf->getData());
  return false;
}

std::vector<std::string> libraries_of_packages(const fs::path& python,
                                               const Environment& environment) {
  constexpr int kDeepest = 2;
  std::vector<std::string> libraries;
  for (const std::string& folder :
       paths_in(output_of({python, "-c", kListPackageFolders}, environment))) {
    std::error_code error;
    for (fs::recursive_directory_iterator at(folder, error), end; at != end; at.increment(error)) {
      if (at.depth() == kDeepest || at->path().filename() == "__pycache__")
        at.disable_recursion_pending();
      if (contains(at->path().filename().string(), ".so")) libraries.push_back(at->path());
    }
  }
  return libraries;
}

}  // namespace

bool is_python(const fs::path& program) {
  const std::string name = program.filename();
  return name.starts_with("python") &&
         name.find_first_not_of("0123456789.", 6) == std::string::npos;
}

std::vector<std::string> paths_in(const std::string& listing) {
  std::vector<std::string> paths;
  for (std::string_view line : split(listing, '\n')) {
    if (const size_t arrow = line.find("=> "); arrow != std::string_view::npos)
      line.remove_prefix(arrow + 3);
    const fs::path path = trim(line.substr(0, line.rfind(" (0x")));
    if (path.has_parent_path()) paths.push_back(path);
  }
  return paths;
}

// Asked to list, the dynamic linker runs nothing of the program.
std::vector<std::string> linked_libraries(const fs::path& program, const Environment& environment) {
  std::error_code ignored;
  return paths_in(
      output_of({dynamic_linker(), "--list", fs::canonical(program, ignored)}, environment));
}

std::vector<fs::path> libraries_with_own_loader(const fs::path& program,
                                                const Environment& environment) {
  std::vector<fs::path> found;
  for (const std::string& library : is_python(program) ? libraries_of_packages(program, environment)
                                                       : linked_libraries(program, environment))
    if (exports_own_loader(library)) found.emplace_back(library);
  return found;
}

bool has_own_loader(const fs::path& program) {
  constexpr uint64_t kLargest = uint64_t{512} << 20;
  const std::string file = read_file(program, kLargest).value_or("");
  return file.starts_with("\177ELF") && is_deaf_loader(file);
}

}  // namespace clshadow
