// An application files its cached binaries under the driver's version. With a space behind that,
// it builds them again from source, once, and keeps those beside the others.

#include <cstring>

#include "layer/intercept/hooks.h"
#include "layer/quietly.h"
#include "shadow/model/text.h"
#include "shadow/system/environment.h"
#include "shadow/system/files.h"
#include "shadow/system/this_process.h"

namespace clshadow {
namespace {

struct KnownCache {
  std::string_view programs;
  // Under the folder for caches, or else under the home folder.
  std::string_view path;
  bool is_in_home = false;
};

constexpr auto kKnownCaches = std::to_array<KnownCache>({
    {"python*,pytest*,ipython*", "tinygrad/cache.db"},
    {"python*,pytest*,ipython*", "pyopencl"},
    {"python*,pytest*,ipython*,lightgbm,R", ".boost_compute", true},
    {"hashcat*", "hashcat/kernels"},
});

bool has_cache_at(const fs::path& home) {
  const fs::path caches = variable("XDG_CACHE_HOME").value_or((home / ".cache").string());
  return std::ranges::any_of(kKnownCaches, [&](const KnownCache& cache) {
    std::error_code ignored;
    return matches_pattern(cache.programs, program_name()) &&
           fs::exists((cache.is_in_home ? home : caches) / cache.path, ignored);
  });
}

// hashcat pays no heed to HOME.
bool may_have_warm_cache() {
  return has_cache_at(variable("HOME").value_or("")) ||
         (program_name().starts_with("hashcat") && has_cache_at(home_of_account()));
}

template <auto Entry, cl_uint Version, class Object>
cl_int CL_API_CALL get_marked(Object object, cl_uint name, size_t capacity, void* value,
                              size_t* size_out) {
  std::string text;
  if (name == Version) quietly([&] { text = query_text(driver.*Entry, object, name) + ' '; });
  // A buffer that is sized for the real answer gets that.
  if (text.size() < 2 || (value && capacity <= text.size()))
    return (driver.*Entry)(object, name, capacity, value, size_out);
  if (value) std::memcpy(value, text.c_str(), text.size() + 1);
  if (size_out) *size_out = text.size() + 1;
  return CL_SUCCESS;
}

}  // namespace

void hook_versions(cl_icd_dispatch& table, const Settings& settings) {
  using Table = cl_icd_dispatch;
  if (settings.unknown_binaries == UnknownBinaries::skip ||
      (settings.unknown_binaries == UnknownBinaries::automatic && !may_have_warm_cache()))
    return;
  table.clGetDeviceInfo = get_marked<&Table::clGetDeviceInfo, CL_DRIVER_VERSION>;
  table.clGetPlatformInfo = get_marked<&Table::clGetPlatformInfo, CL_PLATFORM_VERSION>;
}

}  // namespace clshadow
