#include "layer/objects/memory_state.h"

#include <map>

namespace clshadow {
namespace {

struct SvmAllocations {
  std::mutex mutex;
  std::map<const char*, std::shared_ptr<const MemoryState>> by_start;
};

}  // namespace

void remember_svm(MemoryState allocation) {
  auto state = std::make_shared<const MemoryState>(std::move(allocation));
  auto& allocations = never_destroyed<SvmAllocations>();
  const std::lock_guard lock(allocations.mutex);
  allocations.by_start[state->svm].swap(state);
}

void forget_svm(const void* start) {
  auto& allocations = never_destroyed<SvmAllocations>();
  const std::lock_guard lock(allocations.mutex);
  allocations.by_start.erase(static_cast<const char*>(start));
}

std::shared_ptr<const MemoryState> find_svm(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  auto& allocations = never_destroyed<SvmAllocations>();
  const std::lock_guard lock(allocations.mutex);
  auto after = allocations.by_start.upper_bound(byte);
  if (after == allocations.by_start.begin()) return nullptr;
  const auto& [start, state] = *--after;
  return byte < start + state->size ? state : nullptr;
}

}  // namespace clshadow
