#include "shadow/execute/drivers.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/system/cache.h"
#include "shadow/system/icd_registry.h"

namespace clshadow {
namespace {

constexpr const char* kPoclLibrary = "libpocl.so.2";
constexpr std::string_view kBuildsFolder = "builds";

// The library that a `shadow` setting or the like names, unless it is a name pattern.
std::optional<std::string> library_named(const std::string& choice) {
  if (choice.ends_with(".icd")) {
    const std::string library = icd_library_in(choice);
    return library.empty() ? choice : library;
  }
  const bool is_file =
      choice.starts_with('/') || choice.ends_with(".so") || contains(choice, ".so.");
  return is_file ? std::optional(choice) : std::nullopt;
}

std::vector<std::string> cpu_candidates() {
  std::vector<std::string> libraries = installed_icd_libraries();
  // Starting a GPU's driver to learn that it has no CPU device takes seconds.
  std::erase_if(libraries, [](const std::string& library) {
    return contains(library, "nvidia") || contains(library, "oclgrind");
  });
  const auto names_pocl = [](const std::string& library) { return contains(library, "libpocl"); };
  if (std::ranges::none_of(libraries, names_pocl)) libraries.emplace_back(kPoclLibrary);
  std::ranges::stable_partition(libraries, names_pocl);
  return libraries;
}

// rusticl hides its CPU device unless asked.
Environment show_llvmpipe() {
  if (variable("RUSTICL_ENABLE")) return {};
  return {{"RUSTICL_ENABLE", "llvmpipe"}};
}

}  // namespace

// Listing the cache takes a while, so this happens once an hour.
void limit_build_cache(uint64_t limit) {
  const auto folder = cache_folder(kBuildsFolder);
  if (!folder) return;
  const fs::path stamp = folder->parent_path() / "builds-limited";
  std::error_code missing;
  const auto last = fs::last_write_time(stamp, missing);
  if (!missing && fs::file_time_type::clock::now() - last < std::chrono::hours(1)) return;
  write_file_atomically(stamp, "");
  // PoCL keeps each program in a folder two levels down.
  shrink_cache(*folder, limit, 2);
}

Executor* Drivers::open(const DriverSpec& spec) {
  const std::string key = cat(encode(spec.device), spec.variant);
  std::unique_ptr<Executor>& executor = executors_[key];
  if (!executor) executor = std::make_unique<Executor>(spec);
  if (executor->device()) return executor.get();
  last_problem_ = executor->opened().problem;
  return nullptr;
}

DriverSpec Drivers::confined(const std::string& library) const {
  // The application's settings for its own PoCL are not meant for the shadow.
  DriverSpec spec{.device = {.library = library, .cpu_only = true},
                  .environment = {{"RUSTICL_ENABLE", "llvmpipe"},
                                  {"POCL_DEVICES", ""},
                                  {"POCL_DEBUG", ""},
                                  {"POCL_MAX_WORK_GROUP_SIZE", ""},
                                  {"POCL_TRACING", ""},
                                  {"POCL_EXTRA_BUILD_FLAGS", ""}}};
  if (const auto cache = cache_folder(kBuildsFolder)) {
    for (const char* name : {"POCL_CACHE_DIR", "XDG_CACHE_HOME", "TMPDIR"})
      spec.environment[name] = cache->string();
    if (settings_.confine) spec.device.confine_to = cache->string();
  }
  return spec;
}

Executor* Drivers::shadow() {
  if (shadow_) return *shadow_;
  const std::string& choice = settings_.shadow;
  const auto library = library_named(choice);
  std::string first_problem;
  for (const std::string& candidate : library ? std::vector{*library} : cpu_candidates()) {
    DriverSpec spec = confined(candidate);
    if (!library) spec.device.pattern = choice;
    if (Executor* found = open(spec)) return shadow_.emplace(found);
    if (first_problem.empty()) first_problem = last_problem_;
  }
  if (choice.empty())
    shadow_problem_ = cat("no CPU device was found to be the shadow (", first_problem,
                          "); install pocl-opencl-icd");
  else
    shadow_problem_ = cat("the shadow \"", choice, "\" cannot be used: ",
                          library ? first_problem : "no installed CPU device has such a name",
                          "; mend CLSHADOW_SHADOW, or unset it to use PoCL");
  return shadow_.emplace(nullptr);
}

Executor* Drivers::shadow_variant() {
  if (!shadow() || !shadow()->device()->is_pocl()) return nullptr;
  // PoCL 4 brought a second, independent way of compiling barriers.
  const bool has_cbs =
      std::atoi(shadow()->device()->driver_version.c_str()) >= 4;  // NOLINT(cert-err34-c)
  const std::string method = has_cbs ? "cbs" : "loops";
  DriverSpec spec = shadow()->spec();
  spec.environment["POCL_WORK_GROUP_METHOD"] = method;
  spec.variant = cat("work-group method ", method);
  return open(spec);
}

Executor* Drivers::narrow_shadow() {
  if (!shadow() || !shadow()->device()->is_pocl()) return shadow();
  DriverSpec spec = shadow()->spec();
  spec.environment["POCL_MAX_PTHREAD_COUNT"] = spec.environment["POCL_CPU_MAX_CU_COUNT"] = "1";
  spec.variant = "one thread";
  Executor* narrow = open(spec);
  return narrow ? narrow : shadow();
}

const std::vector<Executor*>& Drivers::other_cpus() {
  if (other_cpus_) return *other_cpus_;
  std::vector<Executor*>& others = other_cpus_.emplace();
  if (!shadow()) return others;
  for (const std::string& library : cpu_candidates()) {
    if (library == shadow()->spec().device.library) continue;
    Executor* other = open(confined(library));
    if (!other) continue;
    const auto is_same = [&](Executor* known) {
      return known->device()->same_driver_as(*other->device());
    };
    if (is_same(shadow()) || std::ranges::any_of(others, is_same))
      other->stop();
    else
      others.push_back(other);
  }
  return others;
}

Executor* Drivers::simulator() {
  const std::string& choice = settings_.simulator;
  if (choice == "off") return nullptr;
  std::vector<std::string> libraries{choice};
  if (choice == "auto")
    libraries = {"/usr/lib/oclgrind/liboclgrind-rt-icd.so", "liboclgrind-rt-icd.so"};
  for (const std::string& library : libraries) {
    DriverSpec spec = confined(library);
    spec.device.cpu_only = false;
    spec.environment.insert({{"OCLGRIND_DATA_RACES", ""},
                             {"OCLGRIND_MAX_WGSIZE", "8192"},
                             {"OCLGRIND_LOCAL_MEM_SIZE", "4194304"},
                             {"OCLGRIND_CONSTANT_MEM_SIZE", "134217728"},
                             {"OCLGRIND_LOG", ""},
                             {"OCLGRIND_INTERACTIVE", ""},
                             {"OCLGRIND_QUICK", ""},
                             {"OCLGRIND_UNIFORM_WRITES", ""},
                             {"OCLGRIND_UNINITIALIZED", ""}});
    if (Executor* found = open(spec)) return found;
  }
  return nullptr;
}

Engine& Drivers::engine() { return engine_ ? *engine_ : engine_.emplace(confined("").device); }

Executor* Drivers::primary(const Device& device) {
  // A capture from another system names no library.
  if (device.library.empty()) return named(device.label());
  if (launches_ == Launches::captured) {
    const std::vector<std::string> installed = installed_icd_libraries();
    if (std::ranges::find(installed, device.library) == installed.end()) return nullptr;
  }
  return open({.device = {.library = device.library, .pattern = device.label()},
               .environment = show_llvmpipe()});
}

Executor* Drivers::primary_as_shadow(const Device& device) {
  const bool may_load = launches_ == Launches::live && device.is_cpu && !device.library.empty() &&
                        settings_.shadow.empty();
  return may_load ? open(confined(device.library)) : nullptr;
}

Executor* Drivers::named(const std::string& choice) {
  if (const auto library = library_named(choice))
    return open({.device = {.library = *library}, .environment = show_llvmpipe()});
  // Of two with one name, the one that a program would get here is meant.
  std::vector<std::string> libraries = visible_icd_libraries();
  std::ranges::copy(installed_icd_libraries(), std::back_inserter(libraries));
  for (const std::string& library : libraries)
    if (Executor* found = open(
            {.device = {.library = library, .pattern = choice}, .environment = show_llvmpipe()}))
      return found;
  return nullptr;
}

void Drivers::stop_all() {
  for (auto& [key, executor] : executors_) executor->stop();
}

}  // namespace clshadow
