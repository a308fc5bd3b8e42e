#include "shadow/cli/loaders.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>

#include "shadow/capture/digest.h"
#include "shadow/cli/loader_probe.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/system/cache.h"
#include "shadow/system/program_output.h"

namespace clshadow {
namespace {

// Prints a wheel's own loader as the dynamic linker would list it, and imports nothing of it.
constexpr const char* kFindWheelLoader = R"(
import sys
del sys.path[0]
import glob, importlib.util
folder = glob.escape(importlib.util.find_spec("pyopencl").submodule_search_locations[0])
print(*glob.glob(folder + ".libs/libOpenCL*"), *glob.glob(folder + "/.libs/libOpenCL*"), sep="\n")
)";

bool is_executable(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::string dynamic_linker() {
  Dl_info linker{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
  const bool found = dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &linker) != 0;
  return found ? linker.dli_fname : "";
}

// The loaders in lines such as "name => /path (0x...)" or "/path".
std::vector<std::string> loaders_in(const std::string& listing) {
  std::vector<std::string> paths;
  for (std::string_view line : split(listing, '\n')) {
    if (const size_t arrow = line.find("=> "); arrow != std::string_view::npos)
      line.remove_prefix(arrow + 3);
    const fs::path path = trim(line.substr(0, line.rfind(" (0x")));
    if (path.has_parent_path() && path.filename().string().starts_with("libOpenCL"))
      paths.push_back(path);
  }
  return paths;
}

bool ignores_layers(const std::string& library) {
  const LoaderProbe& probe = probe_loader(library);
  return !probe.file.empty() && !probe.honours_layers;
}

// Wrappers such as `env` and `timeout` name the application among their arguments.
std::vector<std::string> loaders_of(const std::vector<std::string>& command,
                                    const Environment& environment) {
  constexpr size_t kMostWords = 16;
  std::vector<std::string> loaders;
  for (size_t i = 0; i < std::min(command.size(), kMostWords); ++i) {
    const auto program = find_program(command[i]);
    if (!program || !is_executable(*program)) continue;
    if (auto loader = loader_of(*program, environment)) loaders.push_back(std::move(*loader));
  }
  return loaders;
}

// A folder that holds only the loader, so that it hides no other library.
std::optional<fs::path> folder_with(const fs::path& loader) {
  auto folder = cache_folder(cat("loader-", digest_of(loader.string()).substr(0, 12)));
  if (!folder || folder->string().find_first_of(":;") != std::string::npos) return std::nullopt;
  for (const char* name : {kLoaderName, "libOpenCL.so"})
    if (symlink(loader.c_str(), (*folder / name).c_str()) != 0 && errno != EEXIST)
      return std::nullopt;
  return folder;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
  std::error_code ignored;
  if (contains(name, "/"))
    return fs::is_regular_file(name, ignored) ? std::optional<fs::path>(name) : std::nullopt;
  const std::string search = variable("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : split(search, ':'))
    if (const fs::path path = fs::path(folder) / name; is_executable(path)) return path;
  return std::nullopt;
}

std::optional<std::string> loader_of(const fs::path& program, const Environment& environment) {
  const std::string name = program.filename();
  const bool is_python =
      name.starts_with("python") && name.find_first_not_of("0123456789.", 6) == std::string::npos;
  std::error_code ignored;
  // Asked to list, the dynamic linker runs nothing of the program.
  const std::vector<std::string> found = loaders_in(
      is_python
          ? output_of({program, "-c", kFindWheelLoader}, environment)
          : output_of({dynamic_linker(), "--list", fs::canonical(program, ignored)}, environment));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::optional<fs::path> find_good_loader() {
  std::vector<std::string> candidates = loaders_in(output_of({"/sbin/ldconfig", "-p"}, {}));
  std::ranges::stable_partition(candidates, [](const auto& path) { return path.ends_with(".1"); });
  const std::string folders =
      cat("/usr/lib64:/usr/lib:/usr/local/lib:", variable("LD_LIBRARY_PATH").value_or(""));
  for (const std::string_view folder : split(folders, ':'))
    candidates.push_back(fs::absolute(fs::path(folder) / kLoaderName));
  for (const std::string& candidate : candidates)
    if (access(candidate.c_str(), R_OK) == 0 && probe_loader(candidate).honours_layers)
      return candidate;
  return std::nullopt;
}

void ensure_good_loader(const std::vector<std::string>& command, bool always_preload,
                        Environment& environment) {
  // Children, and programs that open OpenCL late, get whatever the plain name finds.
  std::vector<std::string> loaders = loaders_of(command, environment);
  loaders.emplace_back(kLoaderName);
  const auto deaf = std::ranges::find_if(loaders, ignores_layers);
  if (deaf == loaders.end() && !always_preload) return;
  const std::string problem =
      deaf == loaders.end() ? "" : cat(probe_loader(*deaf).file.string(), " ignores layers; ");
  const auto good = find_good_loader();
  if (!good)
    return log_warning(cat(problem,
                           "no loader that honours layers was found. Install "
                           "ocl-icd-libopencl1, version 2.3 or later"));

  // Preloading upsets sanitizers and overrides bundled loaders, so it is the last resort.
  const auto folder = folder_with(*good);
  if (folder) put_first(environment, "LD_LIBRARY_PATH", *folder);
  const bool preload = always_preload || !folder ||
                       contains(variable("LD_PRELOAD").value_or(""), "libOpenCL") ||
                       std::ranges::any_of(loaders_of(command, environment), ignores_layers);
  if (preload) put_first(environment, "LD_PRELOAD", *good);
  log_info(cat(problem, "putting the loader ", good->string(), " in front, through ",
               preload ? "LD_PRELOAD" : "LD_LIBRARY_PATH"));
}

}  // namespace clshadow
