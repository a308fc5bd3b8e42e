#include "shadow/cli/loaders.h"

#include <algorithm>

#include "shadow/capture/digest.h"
#include "shadow/cli/embedded_loaders.h"
#include "shadow/cli/loader_probe.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/system/cache.h"
#include "shadow/system/installation.h"
#include "shadow/system/own_programs.h"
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

std::vector<std::string> loaders_among(std::vector<std::string> paths) {
  std::erase_if(paths,
                [](const std::string& path) { return !file_name(path).starts_with("libOpenCL"); });
  return paths;
}

bool ignores_layers(const std::string& library) {
  const LoaderProbe& probe = probe_loader(library);
  return !probe.file.empty() && !probe.honours_layers;
}

// Wrappers such as `env` and `timeout` name the application among their arguments.
std::vector<fs::path> programs_in(const std::vector<std::string>& command) {
  constexpr size_t kMostWords = 16;
  std::vector<fs::path> programs;
  for (size_t i = 0; i < std::min(command.size(), kMostWords); ++i)
    if (const auto program = find_program(command[i]); program && can_execute(*program))
      programs.push_back(interpreter_of(*program));
  return programs;
}

std::vector<std::string> loaders_of(const std::vector<std::string>& command,
                                    const Environment& environment) {
  std::vector<std::string> loaders;
  for (const fs::path& program : programs_in(command))
    if (auto loader = loader_of(program, environment)) loaders.push_back(std::move(*loader));
  return loaders;
}

// It passes each library's calls on to the loader that it would have used anyway.
void preload_drop_in(const std::string& problem, Environment& environment) {
  const auto drop_in = locate(Component::drop_in);
  if (!drop_in || drop_in->string().find_first_of(": $") != std::string::npos)
    return log_warning(
        cat(problem, "install clshadow again, under a path with no space, colon or dollar sign"));
  put_first(environment, "LD_PRELOAD", *drop_in);
  log_info(cat(problem, "putting ", drop_in->string(), " in front, through LD_PRELOAD"));
}

// A folder that holds only the loader, so that it hides no other library.
std::optional<fs::path> folder_with(const fs::path& loader) {
  auto folder = cache_folder(cat("loader-", digest_of(loader.string()).substr(0, 12)));
  if (!folder || folder->string().find_first_of(":;") != std::string::npos) return std::nullopt;
  for (const char* name : {kLoaderName, "libOpenCL.so"}) {
    std::error_code error;
    fs::create_symlink(loader, *folder / name, error);
    if (error && error != std::errc::file_exists) return std::nullopt;
  }
  return folder;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
  std::error_code ignored;
  if (contains(name, "/"))
    return fs::is_regular_file(name, ignored) ? std::optional<fs::path>(name) : std::nullopt;
  const std::string search = variable("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : split(search, ':'))
    if (const fs::path path = fs::path(folder) / name; can_execute(path)) return path;
  return std::nullopt;
}

fs::path interpreter_of(const fs::path& program) {
  const std::string start = read_start(program, 256);
  if (!start.starts_with("#!"))
    return program.extension() == ".py" ? find_program("python3").value_or(program) : program;
  for (const std::string_view word :
       split(std::string_view(start).substr(2, start.find('\n') - 2), ' '))
    if (const auto named = find_program(std::string(trim(word)));
        named && named->filename() != "env")
      return *named;
  return program;
}

std::optional<std::string> loader_of(const fs::path& program, const Environment& environment) {
  const std::vector<std::string> found = loaders_among(
      is_python(program) ? paths_in(output_of({program, "-c", kFindWheelLoader}, environment))
                         : linked_libraries(program, environment));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::optional<fs::path> find_good_loader() {
  std::vector<std::string> candidates =
      loaders_among(paths_in(output_of({"/sbin/ldconfig", "-p"}, {})));
  std::ranges::stable_partition(candidates, [](const auto& path) { return path.ends_with(".1"); });
  const std::string folders =
      cat("/usr/lib64:/usr/lib:/usr/local/lib:", variable("LD_LIBRARY_PATH").value_or(""));
  for (const std::string_view folder : split(folders, ':'))
    candidates.push_back(fs::absolute(fs::path(folder) / kLoaderName));
  for (const std::string& candidate : candidates)
    if (can_read(candidate) && probe_loader(candidate).honours_layers) return candidate;
  return std::nullopt;
}

void ensure_good_loader(const std::vector<std::string>& command, bool always_preload,
                        Environment& environment) {
  // Children, and programs that open OpenCL late, get whatever the plain name finds.
  std::vector<std::string> loaders = loaders_of(command, environment);
  loaders.emplace_back(kLoaderName);
  const auto deaf = std::ranges::find_if(loaders, ignores_layers);
  if (deaf == loaders.end() && !always_preload) {
    for (const fs::path& program : programs_in(command))
      for (const fs::path& library : libraries_with_own_loader(program, environment))
        return preload_drop_in(
            cat(library.string(), " has a loader of its own, which ignores layers; "), environment);
    return;
  }
  const std::string problem =
      deaf == loaders.end() ? "" : cat(probe_loader(*deaf).file.string(), " ignores layers; ");
  const auto good = find_good_loader();
  const auto embeds_loader = [&](const fs::path& program) {
    return !libraries_with_own_loader(program, environment).empty();
  };
  if (!good || (!always_preload && std::ranges::any_of(programs_in(command), embeds_loader)))
    return preload_drop_in(problem, environment);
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
