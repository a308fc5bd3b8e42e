#include "shadow/model/doubt.h"

#include <algorithm>
#include <array>

namespace clshadow {
namespace {

struct DoubtText {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto kDoubts = std::to_array<DoubtText>({
    {"", ""},
    {"chaotic", "the values that differ are too sensitive to rounding to judge"},
    {"atomic-order", "the values that differ depend on the order of atomics"},
    {"not-measured",
     "the values that differ could be rounding or order, whose effect could not be measured; a "
     "[[rule]] can set a tolerance"},
    {"no-types",
     "the source is not known or not readable; a [[rule]] can give the type and a tolerance"},
    {"concurrent-write",
     "another command or the host may have written to the memory during the launch"},
    {"local-size",
     "the kernel depends on a local size that the driver chose, and that could not be asked for"},
    {"sub-group-width", "the kernel uses sub-groups, and the engine could not try their widths"},
    {"addresses", "the values that differ are made from the addresses of buffers"},
    {"shadow-disputed",
     "a second opinion sided with the application's device, but on another launch or against other "
     "independent runs"},
    {"suppressed", "a [[suppress]] entry hid the finding"},
});

}  // namespace

std::string_view doubt_name(Doubt doubt) { return kDoubts.at(static_cast<size_t>(doubt)).name; }

std::string_view doubt_meaning(std::string_view name) {
  const auto* found = std::ranges::find(kDoubts, name, &DoubtText::name);
  return found == kDoubts.end() ? "" : found->meaning;
}

}  // namespace clshadow
