#pragma once

#include <span>

#include "layer/objects/queue_facts.h"
#include "layer/objects/stand_in_events.h"
#include "layer/snapshot/regions.h"
#include "layer/snapshot/snapshot_memory.h"

namespace clshadow {

// A copy of one region, taken at its place in the application's queue.
class Snapshot {
 public:
  enum class State : uint8_t { pending, ready, failed };

  Snapshot(const Region& region, SnapshotMemory& memory)
      : source_(region.source), memory_(memory) {}
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  // The copy's event; null if it could not be enqueued.
  SharedEvent enqueue(const Region& region, const QueueFacts& queue,
                      std::span<const cl_event> wait_for);
  // For the recorder's thread alone. Finishes the copy if the device has done its part.
  State poll();

  [[nodiscard]] const Region::Source& source() const { return source_; }
  [[nodiscard]] Blob blob() const { return host_.blob(); }

 private:
  cl_int copy_to_host(const Region& region, cl_command_queue queue, cl_uint count,
                      const cl_event* wait_for, cl_event* event);
  cl_int copy_on_device(const Region& region, const QueueFacts& queue, cl_uint count,
                        const cl_event* wait_for, cl_event* event);

  const Region::Source source_;
  SnapshotMemory& memory_;
  State state_ = State::failed;
  SharedEvent event_;
  StagingBuffer staged_;
  HostMemory host_;
};

}  // namespace clshadow
