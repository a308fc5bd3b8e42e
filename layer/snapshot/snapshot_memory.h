#pragma once

#include <map>

#include "layer/snapshot/bundle.h"
#include "layer/snapshot/known_hashes.h"

namespace clshadow {

// Where snapshots are kept: on the host, and on a GPU until they have been read. For any thread.
class SnapshotMemory {
 public:
  explicit SnapshotMemory(const Settings& settings);

  [[nodiscard]] const Settings& settings() const { return resources_.settings; }
  Arena& arena() { return resources_.arena; }
  KnownHashes& known_hashes() { return known_hashes_; }
  void abandon() const {
    resources_.arena.abandon();
    known_hashes_.abandon();
  }
  std::shared_ptr<DeviceLink> link_to(const QueueFacts& queue);
  // The open bundle if it has room for `extent`, or else a new one.
  std::shared_ptr<Bundle> bundle_for(const QueueFacts& queue, size_t extent, size_t capacity);
  // What the user should be told, once.
  std::optional<std::string> take_complaint();

  // These two free what no snapshot is using, and return whether any of that was on a device. The
  // second also lets go of the application's contexts.
  bool release_idle_staging();
  bool release_idle();

 private:
  using Links = std::map<std::pair<cl_context, cl_device_id>, std::shared_ptr<DeviceLink>>;

  LinkResources resources_;
  KnownHashes known_hashes_;
  std::mutex mutex_;
  Links links_;
  std::weak_ptr<Bundle> open_bundle_;
  std::optional<std::string> complaint_;
};

}  // namespace clshadow
