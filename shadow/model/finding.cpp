#include "shadow/model/finding.h"

#include <array>

namespace clshadow {
namespace {

struct CauseText {
  std::string_view name;
  std::string_view meaning;
};

constexpr std::array<CauseText, 9> kCauses{{
    {"barrier-divergence", "Work-items of one group do not reach the same barriers."},
    {"local-in-called-kernel",
     "A kernel that declares __local memory is called from another kernel."},
    {"out-of-bounds", "An access falls outside a buffer or an array."},
    {"data-race", "Unordered accesses to local or global memory change the result."},
    {"uninitialized-read", "The result depends on local or private memory that nothing wrote."},
    {"undefined-behavior", "The kernel does something whose result OpenCL leaves open."},
    {"device-dependent", "The kernel assumes a local size, a sub-group width or a vendor's macro."},
    {"miscompile",
     "No fault was found in the kernel, independent runs agree, and the application's device "
     "repeatably does not."},
    {"unknown", "The devices really differ, and the evidence does not say why."},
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

}  // namespace clshadow
