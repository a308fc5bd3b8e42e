#include "shadow/check/host/addressed_memory.h"

#include <set>

#include "shadow/model/addresses.h"
#include "shadow/model/text.h"
#include "shadow/system/shareable.h"

namespace clshadow::host {

void AddressedMemory::add(const StorageAddress& entry) {
  // A command may have freed what was there.
  if (const auto old = objects_.find(entry.address); old != objects_.end())
    forget({old->second->storage});
  addresses_[entry.object->storage] = entry.address;
  objects_[entry.address] = entry.object;
  auto first = freed_.lower_bound(entry.address);
  if (first != freed_.begin() &&
      std::prev(first)->first + std::prev(first)->second.object->size >= entry.address)
    --first;
  freed_.erase(first, freed_.upper_bound(entry.address + entry.object->size));
}

void AddressedMemory::forget(const StorageLost& entry) {
  constexpr size_t kMostFreed = 1024;
  const auto address = addresses_.extract(entry.storage);
  if (!address) return;
  auto object = objects_.extract(address.mapped());
  if (freed_.size() == kMostFreed) freed_.erase(freed_.begin());
  if (entry.released) freed_[object.key()] = {std::move(object.mapped()), *entry.released};
}

// A stale pointer is no fault until it is followed, so the engine runs the launch with zeros there.
std::optional<HostFault> AddressedMemory::use_of_freed(const Command& launch, Tracer& tracer,
                                                       Allowance& allowance) const {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  if (freed_.empty() || !launch.data || launch.is_doubtful ||
      launch.checked.agreement != CheckedLaunch::Agreement::none ||
      !launch.checked.kernel->model->facts().may_follow_pointers ||
      !allowance.grants(launch, nullptr))
    return std::nullopt;
  std::vector<decltype(freed_)::const_pointer> all;
  AddressMap map;
  for (const auto& entry : freed_) {
    // It was freed only after the launch had been recorded.
    if (std::ranges::count(launch.data->allocations, entry.first, &Allocation::address) > 0)
      continue;
    map.add(static_cast<uint32_t>(all.size()), entry.first, entry.second.object->size);
    all.push_back(&entry);
  }
  std::set<uint32_t> led_to;
  const auto note = [&](uint64_t /*at*/, const AddressMap::Hit& hit) { led_to.insert(hit.place); };
  for (const Argument& argument : launch.data->arguments) map.scan(argument.value, note);
  for (const Allocation& allocation : launch.data->allocations)
    map.scan(allocation.before.view(), note);

  Command widened = launch;
  Launch& data = *widened.data;
  const size_t first = data.arguments.size() + data.allocations.size();
  std::vector<const Freed*> added;
  for (const uint32_t place : led_to) {
    const auto& [address, freed] = *all[place];
    if (data.bytes() + freed.object->size > kMostBytes) continue;
    data.allocations.push_back(
        {.before = shareable(std::string(freed.object->size, '\0')), .address = address});
    added.push_back(&freed);
  }
  if (added.empty()) return std::nullopt;
  for (const Touch& touch : tracer.run(widened, {}).touches) {
    if (touch.argument < first) continue;
    const auto& [object, call] = *added.at(touch.argument - first);
    HostFault fault{Cause::use_after_release,
                    cat(launch.text(), " follows a stored pointer and ", verb_for(touch.action),
                        ' ', object->part_text(touch.bytes), ", which the application has freed"),
                    "Free it after its last use. A pointer to it keeps no reference.",
                    {*object->created, *call}};
    launch.add_to(
        fault,
        {touch.action, {}, touch.places.empty() ? std::nullopt : std::optional(touch.places[0])});
    return fault;
  }
  return std::nullopt;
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
