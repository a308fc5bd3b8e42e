#include "shadow/model/finding.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace clshadow {
namespace {

struct CauseText {
  std::string_view name;
  std::string_view meaning;
};

constexpr std::array<CauseText, kCauseCount> kCauses{{
    {"barrier-divergence", "Work-items of one group do not reach the same barriers."},
    {"local-in-called-kernel",
     "A kernel that declares __local memory is called from another kernel."},
    {"out-of-bounds", "An access falls outside a buffer or an array."},
    {"data-race", "Unordered accesses to local or global memory change the result."},
    {"uninitialized-read", "The result depends on memory that nothing wrote."},
    {"undefined-behavior", "The kernel does something whose result OpenCL leaves open."},
    {"device-dependent", "The kernel assumes a local size, a sub-group width or a vendor's macro."},
    {"miscompile",
     "No fault was found in the kernel, independent runs agree, and the application's device "
     "repeatably does not."},
    {"unknown", "The devices really differ, and the evidence does not say why."},
    {"command-race", "Two commands touch the same bytes, one writes, and nothing orders them."},
    {"host-race", "The host changes, reuses or frees memory that the runtime still owns."},
    {"mapping-misuse",
     "A command uses memory that is mapped, or the host writes through a map made for reading."},
    {"access-flags", "A kernel writes a read-only object, or reads a write-only one."},
    {"host-out-of-bounds", "A transfer runs past the host's own block."},
    {"use-after-release", "A call or a launch uses an object that the application has released."},
    {"refused-call", "The driver refused to set an argument, move data or launch a kernel."},
    {"not-portable", "A launch works here, and needs more than common GPUs have."},
    {"leaked-object", "The application never released an object."},
    {"non-finite", "A launch makes a NaN or an infinity from finite values."},
}};

}  // namespace

std::string_view cause_name(Cause cause) { return kCauses.at(static_cast<size_t>(cause)).name; }

std::string_view cause_meaning(Cause cause) {
  return kCauses.at(static_cast<size_t>(cause)).meaning;
}

std::optional<Cause> cause_named(std::string_view name) {
  for (size_t i = 0; i < kCauses.size(); ++i)
    if (kCauses[i].name == name) return static_cast<Cause>(i);
  return std::nullopt;
}

void add_unchecked(UncheckedLaunches& all, const Unchecked& more) {
  constexpr size_t kMostEntries = 4096;
  const std::pair key{more.reason, more.kernel};
  if (all.size() >= kMostEntries && !all.contains(key)) return;
  const auto [entry, is_new] = all.try_emplace(key, more);
  if (is_new) return;
  entry->second.launches += more.launches;
  entry->second.first_launch = std::min(entry->second.first_launch, more.first_launch);
}

double KernelCoverage::could_miss() const {
  if (whole >= launches) return 0;
  return whole == 0 ? 1 : 1 - std::pow(0.05, 1 / static_cast<double>(whole));
}

}  // namespace clshadow
