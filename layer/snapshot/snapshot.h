#pragma once

#include "layer/objects/stand_in_events.h"
#include "layer/snapshot/copy_commands.h"
#include "layer/snapshot/snapshot_memory.h"

namespace clshadow {

// A copy of one region, taken at its place in the application's queue.
class Snapshot {
 public:
  using State = CopyState;

  Snapshot(const Region& region, SnapshotMemory& memory)
      : source_(region.source), memory_(memory) {}
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  // The event after which the memory may change; null if no copy could be enqueued.
  SharedEvent enqueue(const Region& region, const SnapshotPlace& place);
  // In place of that.
  SharedEvent enqueue_into(std::shared_ptr<Bundle> bundle, const Region& region,
                           const SnapshotPlace& place, bool is_observed);
  // Finishes the copy if the device has done its part. For one thread at a time.
  State poll();
  // Of the device's part, as it was when last polled.
  [[nodiscard]] cl_int command_status() const { return command_status_; }
  [[nodiscard]] bool is_quick_to_poll() const { return is_quick_to_poll_; }

  [[nodiscard]] const Region::Source& source() const { return source_; }
  [[nodiscard]] Blob blob() const { return host_.blob(); }
  // On a GPU, about how much time it has taken from the application, besides that of `enqueue`.
  [[nodiscard]] Seconds hidden_cost() const { return hidden_cost_; }

  // The number of the launch that it was taken for.
  uint64_t launch = 0;

 private:
  // Each way gives an event, or nothing if it cannot be taken now.
  EventHandle take_from_cpu(const Region& region, const SnapshotPlace& place);
  EventHandle take_from_gpu(const Region& region, const SnapshotPlace& place);
  EventHandle read_to_host(const Region& region, const SnapshotPlace& place);
  EventHandle read_mapped(const Region& region, const SnapshotPlace& place);
  EventHandle read_at_once(const Region& region, const SnapshotPlace& place, Seconds patience);
  EventHandle stage(const Region& region, const SnapshotPlace& place);
  [[nodiscard]] bool may_hold_application() const;
  char* take_pinned(const QueueFacts& queue);
  State finish();

  const Region::Source source_;
  SnapshotMemory& memory_;
  State state_ = State::failed;
  // The last command, which is in one of our queues if `is_fetched_`.
  SharedEvent event_;
  bool is_fetched_ = false;
  cl_int command_status_ = CL_QUEUED;
  bool by_hashes_ = false;
  bool is_quick_to_poll_ = false;
  std::shared_ptr<DeviceLink> link_;
  SharedMemory owner_;
  std::shared_ptr<Bundle> bundle_;
  size_t start_in_bundle_ = 0;
  StagingBuffer staged_;
  std::shared_ptr<char> slot_;
  HostMemory host_;
  Seconds hidden_cost_{};
};

}  // namespace clshadow
