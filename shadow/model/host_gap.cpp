#include "shadow/model/host_gap.h"

#include <algorithm>
#include <array>

namespace clshadow {
namespace {

struct GapText {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto kHostGaps = std::to_array<GapText>({
    {"extension",
     "the application used an extension's commands, which the layer cannot see, so order, "
     "unwritten memory and releases were not checked from then on"},
    {"other-writers",
     "native kernels or SVM copies may write host memory, so changes to it were not checked from "
     "then on"},
    {"too-concurrent", "more commands were unordered at once than are remembered"},
    {"no-heap-helper",
     "the sizes of heap blocks were not known; `clshadow run` preloads a helper that knows them"},
    {"large-host-memory", "only samples of a large block of host memory were watched for changes"},
    {"launch-not-recorded",
     "a launch may race or read unwritten memory, but was skipped, so what it touches is not "
     "known"},
    {"kernel-not-traced", "the engine or the shadow could not show all that a kernel touches"},
    {"allowance",
     "a kernel had used up its extra runs for showing what it touches; deep mode has no such "
     "limit"},
    {"stored-pointers",
     "a kernel's stored pointers may lead to memory that was not recorded with it, where races and "
     "unwritten bytes are not followed"},
});

}  // namespace

std::string_view host_gap_name(HostGap gap) { return kHostGaps.at(static_cast<size_t>(gap)).name; }

std::string_view host_gap_meaning(std::string_view name) {
  const auto* found = std::ranges::find(kHostGaps, name, &GapText::name);
  return found == kHostGaps.end() ? "" : found->meaning;
}

}  // namespace clshadow
