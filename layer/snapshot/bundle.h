#pragma once

#include <mutex>

#include "layer/objects/stand_in_events.h"
#include "layer/snapshot/copy_commands.h"
#include "layer/snapshot/device_link.h"

namespace clshadow {

enum class CopyState : uint8_t { pending, ready, failed };

// Snapshots that lie side by side in one staging buffer, so that one read brings them all. In a
// loop that is bound by its launches, such calls are what a sample costs. Nothing but the copies
// goes into the application's queue: after a marker from our thread, NVIDIA's driver can take a
// third longer over every later launch.
class Bundle {
 public:
  // `queue` must be in order.
  Bundle(std::shared_ptr<DeviceLink> link, cl_command_queue queue, size_t capacity);
  Bundle(const Bundle&) = delete;
  Bundle& operator=(const Bundle&) = delete;
  ~Bundle();

  // What a snapshot of this size takes.
  static size_t extent_of(size_t size) { return round_up(size, page_size()); }
  [[nodiscard]] bool has_room(cl_command_queue queue, size_t extent) const;
  struct Copy {
    size_t start = 0;
    SharedEvent event;
  };
  // Enqueues a copy, which the caller flushes. Nothing if there is no room or the driver refuses.
  std::optional<Copy> add(const Region& region, const SnapshotPlace& place);

  // Takes the next step towards the host once the copies have paused. For one thread at a time.
  CopyState poll();
  [[nodiscard]] bool is_quick_to_poll() const { return is_pinned_; }
  // Of its last command, as it was when last polled.
  [[nodiscard]] cl_int command_status() const { return command_status_; }
  // For when it is ready.
  [[nodiscard]] HostMemory part(size_t start, size_t size) const;

 private:
  enum class Stage : uint8_t { filling, copying, reading, ready, failed };

  bool close_if_idle();
  Stage start_reading();

  std::shared_ptr<DeviceLink> link_;
  cl_command_queue queue_;
  const size_t capacity_;
  StagingBuffer staged_;
  HostMemory host_;
  bool is_pinned_ = false;
  Stage stage_ = Stage::filling;
  EventHandle read_;
  cl_int command_status_ = CL_COMPLETE;

  // Guards the rest.
  mutable std::mutex mutex_;
  bool is_open_ = false;
  size_t used_ = 0;
  int adders_ = 0;
  SharedEvent last_copy_;
  Clock::time_point last_added_;
};

}  // namespace clshadow
