#include "layer/snapshot/snapshot_memory.h"

namespace clshadow {

SnapshotMemory::SnapshotMemory(const Settings& settings) : resources_(settings) {
  resources_.complain = [this](std::string text) {
    const std::lock_guard lock(mutex_);
    complaint_ = std::move(text);
  };
}

// The driver is never called under the lock, since it may call the application's callbacks.
std::shared_ptr<DeviceLink> SnapshotMemory::link_to(const QueueFacts& queue) {
  const std::pair place{queue.context, queue.device};
  std::unique_lock lock(mutex_);
  if (const auto known = links_.find(place); known != links_.end()) return known->second;
  lock.unlock();
  const auto link = std::make_shared<DeviceLink>(queue, resources_);
  const std::lock_guard again(mutex_);
  return links_.try_emplace(place, link).first->second;
}

std::shared_ptr<Bundle> SnapshotMemory::bundle_for(const QueueFacts& queue, size_t extent,
                                                   size_t capacity) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Bundle> bundle = open_bundle_.lock();
  lock.unlock();
  if (bundle && bundle->has_room(queue.handle, extent)) return bundle;
  bundle = std::make_shared<Bundle>(link_to(queue), queue.handle, capacity);
  lock.lock();
  open_bundle_ = bundle;
  return bundle;
}

std::optional<std::string> SnapshotMemory::take_complaint() {
  const std::lock_guard lock(mutex_);
  return std::exchange(complaint_, std::nullopt);
}

bool SnapshotMemory::release_idle_staging() {
  std::unique_lock lock(mutex_);
  const Links links = links_;
  lock.unlock();
  bool released = false;
  for (const auto& [place, link] : links) released |= link->staging().release_idle();
  return released;
}

bool SnapshotMemory::release_idle() {
  release_idle_staging();
  std::unique_lock lock(mutex_);
  const Links links = std::exchange(links_, {});
  lock.unlock();
  resources_.arena.release_idle();
  known_hashes_.forget_all();
  return !links.empty();
}

}  // namespace clshadow
