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

void AddressMap::move_pointers(std::span<char> bytes, std::span<const uint64_t> starts) const {
  scan({bytes.data(), bytes.size()}, [&](uint64_t at, const Hit& hit) {
    const uint64_t moved = starts[hit.place] + hit.offset;
    std::memcpy(&bytes[at], &moved, sizeof moved);
  });
}

}  // namespace clshadow
