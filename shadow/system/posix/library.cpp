#include "shadow/system/library.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/system/environment.h"

namespace clshadow {
namespace {

// Where the dynamic linker looks once LD_LIBRARY_PATH has failed. Its cache is made from these.
std::vector<std::string> configured_folders() {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/etc/ld.so.conf.d", ignored))
    files.push_back(entry.path());
  std::ranges::sort(files);
  files.emplace_back("/etc/ld.so.conf");
  std::vector<std::string> folders;
  for (const fs::path& file : files) {
    const std::string text = read_file(file).value_or("");
    for (const std::string_view line : split(text, '\n'))
      if (trim(line).starts_with('/')) folders.emplace_back(trim(line));
  }
  folders.insert(folders.end(),
                 {"/usr/lib64", "/usr/lib", "/vendor/lib64", "/system/vendor/lib64"});
  return folders;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(module->dlpi_name);
        return 0;
      },
      &names);
  return names;
}

}  // namespace

Library Library::open(const fs::path& name) {
  Library library;
  if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL))
    library.handle_.reset(handle, [](void* /*kept*/) {});
  return library;
}

Library Library::loaded(const fs::path& name) {
  Library library;
  if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD))
    library.handle_.reset(handle, dlclose);
  return library;
}

std::string Library::problem() {
  const char* text = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
  return text ? text : "";
}

void* Library::symbol(const char* name) const {
  return handle_ ? dlsym(handle_.get(), name) : nullptr;
}

fs::path library_holding(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) != 0 && library.dli_fname ? library.dli_fname : "";
}

void keep_library_loaded(const void* address_in_it) {
  if (const fs::path path = library_holding(address_in_it); !path.empty())
    dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

const char* const kDropInName = "libOpenCL.so";

std::vector<fs::path> system_opencl_libraries() {
  std::vector<std::string> folders = configured_folders();
  const std::string listed = variable("LD_LIBRARY_PATH").value_or("");
  const std::vector<std::string_view> first = split(listed, ':');
  folders.insert(folders.begin(), first.begin(), first.end());
  // The name alone finds the one that the program has loaded, unless that is ourselves.
  std::vector<fs::path> paths{"libOpenCL.so.1"};
  for (const char* name : {"libOpenCL.so.1", "libOpenCL.so"})
    for (const std::string& folder : folders) paths.push_back(fs::path(folder) / name);
  return paths;
}

bool is_first_of_our_libraries(std::atomic<bool>& own_flag) {
  for (const std::string& name : loaded_libraries()) {
    if (!contains(name, "OpenCL") && !contains(name, "clshadow")) continue;
    const auto* flag =
        static_cast<const std::atomic<bool>*>(Library::loaded(name).symbol("clshadow_is_first"));
    if (flag && *flag) return flag == &own_flag;
  }
  own_flag = true;
  return true;
}

}  // namespace clshadow
