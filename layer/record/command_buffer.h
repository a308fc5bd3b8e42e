#pragma once

#include "layer/record/launch_plan.h"
#include "layer/snapshot/quota.h"

namespace clshadow {

// From version 0.9.5 of the extension on, every command does. Nothing if the device lacks it.
std::optional<bool> commands_take_properties(cl_device_id device);

// The launches in one of the application's command buffers. Round each go commands that copy its
// memory aside, so the driver still runs the application's own command buffer, and the snapshots
// can be taken once that is over. For one thread at a time.
class CommandBuffer {
 public:
  using SyncPoints = std::vector<cl_uint>;
  // Records the application's own command behind these points, and gives its point.
  using RecordKernel = std::function<cl_int(const SyncPoints& waits, cl_uint* point)>;

  // `queue` is null if the command buffer has several.
  CommandBuffer(void* handle, cl_command_queue queue);

  // Returns the driver's status. `point` becomes the one that later commands must wait for.
  cl_int add_launch(const LaunchCall& call, bool is_mutable, SyncPoints waits, cl_uint* point,
                    const RecordKernel& record);

  [[nodiscard]] bool has_copies() const { return has_copies_; }
  // What a run on this queue must wait for, so as not to write the copies before the last one's
  // snapshots are over. May be null.
  cl_event before_enqueue(cl_command_queue queue);
  // Counts the launches, and records those that it can. `queue` may be null for the usual one, and
  // `event` if there are no copies.
  std::vector<LaunchReceipt> after_enqueue(Recorder& recorder, cl_command_queue queue,
                                           cl_event event);

 private:
  struct Command {
    DescribedLaunch described;
    std::shared_ptr<KernelHistory> history;
    Quota::Share share;
    std::vector<MemoryHandle> buffers;
    std::vector<Region> before;
    std::vector<Region> after;
  };

  std::optional<Skip> prepare(Command& command, const LaunchCall& call, bool is_mutable);
  bool make_copies(Command& command);
  // Leaves in `waits` the point of the last copy.
  bool record_copies(const Command& command, const std::vector<Region>& into,
                     SyncPoints& waits) const;
  cl_int record_copy(const Region& from, cl_mem into, const SyncPoints& waits,
                     cl_uint* point) const;
  LaunchReceipt record(Recorder& recorder, const Command& command, const QueueFacts& queue,
                       cl_event event);

  void* const handle_;
  const QueueFacts queue_;
  void* copy_buffer_ = nullptr;
  void* copy_image_ = nullptr;
  bool takes_properties_ = false;
  std::vector<Command> commands_;
  bool has_copies_ = false;
  SharedEvent last_;
  cl_command_queue last_queue_ = nullptr;
};

}  // namespace clshadow
