#include "shadow/check/host/addressed_memory.h"

namespace clshadow::host {

void AddressedMemory::add(const StorageAddress& entry) {
  // A command may have freed what was there.
  if (const auto old = objects_.find(entry.address); old != objects_.end())
    forget(old->second->storage);
  addresses_[entry.object->storage] = entry.address;
  objects_[entry.address] = entry.object;
}

void AddressedMemory::forget(uint64_t storage) {
  if (const auto entry = addresses_.extract(storage)) objects_.erase(entry.mapped());
}

bool AddressedMemory::add_reached(Command& launch) const {
  if (objects_.empty()) return true;
  const bool may_follow =
      !launch.checked.kernel || launch.checked.kernel->model->facts().may_follow_pointers;
  if (!may_follow && !(launch.data && launch.data->has_addresses())) return true;
  for (Use& use : launch.uses) use.is_reachable = addresses_.contains(use.object->storage);
  if (!launch.data) return false;

  const Launch& data = *launch.data;
  bool is_whole = !(may_follow && data.lacks_memory);
  for (uint32_t i = 0; i < data.allocations.size(); ++i) {
    const Allocation& allocation = data.allocations[i];
    if (allocation.address == 0 || data.is_argument(i)) continue;
    const auto found = objects_.find(allocation.address);
    if (found == objects_.end() || found->second->size != allocation.before.size()) {
      is_whole = false;
      continue;
    }
    launch.uses.push_back({Use::Kind::argument, found->second, Area::of(0, found->second->size),
                           static_cast<uint32_t>(data.arguments.size()) + i, true});
  }
  return is_whole;
}

}  // namespace clshadow::host
