#include "shadow/model/addresses.h"

#include <algorithm>

namespace clshadow {

AddressMap::AddressMap(const Launch& launch) {
  for (uint32_t i = 0; i < launch.allocations.size(); ++i)
    if (const Allocation& one = launch.allocations[i]; one.address != 0)
      add(i, one.address, one.before.size());
}

void AddressMap::add(uint32_t place, uint64_t address, uint64_t size) {
  ranges_.insert(std::ranges::upper_bound(ranges_, address, {}, &Entry::start),
                 {address, size, place});
  highest_ = std::max(highest_, address + size);
}

std::optional<AddressMap::Hit> AddressMap::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(ranges_, address, {}, &Entry::start);
  if (after == ranges_.begin()) return std::nullopt;
  const Entry& range = *std::prev(after);
  if (address - range.start > range.size) return std::nullopt;
  return Hit{range.place, address - range.start};
}

std::optional<AddressMap::Hit> AddressMap::find_end(uint64_t address) const {
  const auto next = std::ranges::lower_bound(ranges_, address, {}, &Entry::start);
  if (next == ranges_.begin()) return std::nullopt;
  const Entry& range = *std::prev(next);
  if (address - range.start != range.size) return std::nullopt;
  return Hit{range.place, range.size};
}

void AddressMap::move_pointers(std::span<char> bytes, std::span<const uint64_t> starts) const {
  scan({bytes.data(), bytes.size()}, [&](uint64_t at, const Hit& hit) {
    const uint64_t moved = starts[hit.place] + hit.offset;
    std::memcpy(&bytes[at], &moved, sizeof moved);
  });
}

std::vector<bool> reachable_allocations(const Launch& launch) {
  std::vector<bool> is_reached(launch.allocations.size());
  std::vector<uint32_t> pending;
  const auto reach = [&](uint32_t place) {
    if (!is_reached[place]) pending.push_back(place);
    is_reached[place] = true;
  };
  const AddressMap map(launch);
  // A pointer to the start of one may be meant as the end of the one before.
  const auto follow = [&](uint64_t /*at*/, const AddressMap::Hit& hit) {
    reach(hit.place);
    if (const auto end = map.find_end(launch.allocations[hit.place].address + hit.offset))
      reach(end->place);
  };
  for (uint32_t i = 0; i < is_reached.size(); ++i)
    if (launch.allocations[i].is_declared || launch.allocations[i].address == 0) reach(i);
  for (const Argument& argument : launch.arguments) {
    if (argument.kind == Argument::Kind::memory) reach(argument.allocation);
    map.scan(argument.value, follow);
  }
  while (!pending.empty()) {
    const uint32_t place = pending.back();
    pending.pop_back();
    map.scan(launch.allocations[place].before.view(), follow);
  }
  return is_reached;
}

void keep_allocations(Capture& capture, const std::vector<bool>& is_kept) {
  Launch& launch = capture.launch;
  std::vector<Blob>& after = capture.outcome.after;
  std::vector<uint32_t> places(launch.allocations.size());
  uint32_t kept = 0;
  for (size_t i = 0; i < places.size(); ++i) {
    if (!is_kept[i]) continue;
    std::swap(launch.allocations[kept], launch.allocations[i]);
    if (i < after.size()) std::swap(after[kept], after[i]);
    places[i] = kept++;
  }
  launch.allocations.resize(kept);
  if (!after.empty()) after.resize(kept);
  for (Argument& argument : launch.arguments)
    if (argument.kind == Argument::Kind::memory) argument.allocation = places[argument.allocation];
}

}  // namespace clshadow
