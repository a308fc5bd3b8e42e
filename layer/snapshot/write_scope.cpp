#include "layer/snapshot/write_scope.h"

#include <algorithm>

namespace clshadow {

WriteScope::WriteScope(const std::vector<Region>& regions, const QueueFacts& queue) {
  versions_.reserve(regions.size());
  for (const Region& region : regions) {
    if (!versions_.empty() && versions_.back().first == region.storage) continue;
    versions_.emplace_back(region.storage, region.storage->version());
    region.storage->begin_write(queue.handle, queue.in_order);
  }
  std::ranges::sort(versions_);
}

WriteScope::~WriteScope() {
  for (const auto& [storage, version] : versions_) storage->end_write();
}

uint64_t WriteScope::version_before(const Storage& storage) const {
  return std::ranges::lower_bound(
             versions_, &storage, {},
             [](const auto& entry) -> const Storage* { return entry.first.get(); })
      ->second;
}

bool WriteScope::is_alone_on(const Storage& storage) const {
  return storage.is_exclusive(1) && storage.version() == version_before(storage) + 1;
}

}  // namespace clshadow
