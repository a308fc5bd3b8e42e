#include "layer/objects/memory_state.h"

#include <map>

namespace clshadow {
namespace {

struct AddressedMemory {
  std::mutex mutex;
  std::map<uint64_t, SharedMemory> by_start;
  std::atomic<bool> is_any = false;
};

}  // namespace

void remember_addressed(MemoryState memory) {
  SharedMemory state(new MemoryState(std::move(memory)), [](const MemoryState* unused) {
    const std::unique_ptr<const MemoryState> owned(unused);
    if (owned->when_unused) owned->when_unused();
  });
  auto& all = never_destroyed<AddressedMemory>();
  const std::lock_guard lock(all.mutex);
  all.by_start[state->address].swap(state);
  all.is_any = true;
}

SharedMemory forget_addressed(uint64_t start) {
  auto& all = never_destroyed<AddressedMemory>();
  const std::lock_guard lock(all.mutex);
  const auto entry = all.by_start.extract(start);
  all.is_any = !all.by_start.empty();
  return entry ? std::move(entry.mapped()) : nullptr;
}

SharedMemory find_addressed(uint64_t address) {
  auto& all = never_destroyed<AddressedMemory>();
  const std::lock_guard lock(all.mutex);
  auto after = all.by_start.upper_bound(address);
  if (after == all.by_start.begin()) return nullptr;
  const auto& [start, state] = *--after;
  return address - start <= state->size ? state : nullptr;
}

SharedMemory allocation_under(const MemoryState& buffer) {
  SharedMemory found = buffer.svm_address == 0 ? nullptr : find_addressed(buffer.svm_address);
  return found && found->pointer && buffer.size <= found->address + found->size - buffer.svm_address
             ? found
             : nullptr;
}

std::optional<std::vector<SharedMemory>> all_addressed(cl_context context, size_t most) {
  std::vector<SharedMemory> found;
  auto& all = never_destroyed<AddressedMemory>();
  const std::lock_guard lock(all.mutex);
  for (const auto& [start, state] : all.by_start) {
    if (state->context != context) continue;
    if (found.size() == most) return std::nullopt;
    found.push_back(state);
  }
  return found;
}

bool is_any_addressed() { return never_destroyed<AddressedMemory>().is_any; }

}  // namespace clshadow
