#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "shadow/opencl/api.h"

namespace clshadow {

class Snapshot;

// Who writes to one allocation, which its sub-buffers and images share.
class Storage {
 public:
  // The host can write to `host_visible` memory with no command that we would see.
  explicit Storage(bool host_visible) : host_visible_(host_visible) {}

  // A write counts from before its enqueue call until after it.
  void begin_write(cl_command_queue queue, bool in_order);
  void end_write();
  void mapped() {
    ++mappings_;
    ++times_mapped_;
  }
  void unmapped() { --mappings_; }

  // For when commands that are in no order may write.
  void share() { shared_ = true; }

  // Changes whenever a write begins or ends.
  [[nodiscard]] uint64_t version() const { return version_; }
  [[nodiscard]] uint64_t times_mapped() const { return times_mapped_; }
  // Whether more than one queue, or an out-of-order one, has ever written.
  [[nodiscard]] bool is_shared() const { return shared_; }
  // Whether one in-order queue's commands are all that can change the memory, and at most
  // `own_writes` of them are being enqueued right now.
  [[nodiscard]] bool is_exclusive(int own_writes) const;

  // The last snapshot, which stands for the memory for as long as the version stays.
  void remember(const std::shared_ptr<Snapshot>& snapshot, uint64_t version);
  std::shared_ptr<Snapshot> recall(uint64_t version);

 private:
  const bool host_visible_;
  std::atomic<uint64_t> version_ = 0;
  std::atomic<int> writers_ = 0;
  std::atomic<int> mappings_ = 0;
  std::atomic<uint64_t> times_mapped_ = 0;
  std::atomic<cl_command_queue> only_queue_ = nullptr;
  std::atomic<bool> shared_ = false;

  std::mutex mutex_;
  std::weak_ptr<Snapshot> latest_;
  uint64_t latest_version_ = 0;
};

// For when the application has found a way to write that the layer does not see.
void distrust_write_tracking();

}  // namespace clshadow
