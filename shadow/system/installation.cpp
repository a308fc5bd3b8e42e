#include "shadow/system/installation.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <array>

namespace clshadow {
namespace {

// By Component, relative to the prefix.
constexpr std::array kInstalledPaths{
    CLSHADOW_LIB_DIR "/libclshadow.so",        CLSHADOW_BIN_DIR "/clshadow",
    CLSHADOW_LIBEXEC_DIR "/clshadow-executor", CLSHADOW_LIBEXEC_DIR "/clshadow-engine",
    CLSHADOW_LIB_DIR "/libclshadow-heap.so",   CLSHADOW_LIB_DIR "/clshadow/libOpenCL.so"};

fs::path own_folder() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(&kInstalledPaths, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool is_library = object && *object->l_name != '\0';
  std::error_code ignored;
  return fs::canonical(is_library ? object->l_name : "/proc/self/exe", ignored).parent_path();
}

}  // namespace

std::string file_name(Component component) {
  return fs::path(kInstalledPaths.at(static_cast<size_t>(component))).filename();
}

std::optional<fs::path> locate(Component component) {
  // Remembered, because a relative OPENCL_LAYERS loses its meaning when the application moves.
  static const fs::path& folder = *new fs::path(own_folder());
  const fs::path installed = kInstalledPaths.at(static_cast<size_t>(component));
  const fs::path above = folder.parent_path().parent_path();
  for (const fs::path& candidate : {folder / installed.filename(), folder.parent_path() / installed,
                                    above / installed, above.parent_path() / installed})
    if (access(candidate.c_str(), R_OK) == 0 && !fs::is_directory(candidate)) return candidate;
  return std::nullopt;
}

}  // namespace clshadow
