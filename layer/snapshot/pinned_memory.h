#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "layer/snapshot/quota.h"
#include "shadow/opencl/api.h"

namespace clshadow {

// Host memory of the driver's own, which the device can write to while the caller goes on.
class PinnedMemory {
 public:
  // `queue` must be one of ours, with nothing to wait for. The result has no data on failure.
  PinnedMemory(cl_context context, cl_command_queue queue, size_t size, Quota& quota);
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] size_t size() const { return share_.bytes(); }

 private:
  Quota::Share share_;
  QueueHandle queue_;
  MemoryHandle buffer_;
  char* data_ = nullptr;
};

// Pinned memory for small snapshots, each of which needs it only briefly.
class PinnedSlots {
 public:
  static constexpr size_t kBlockBytes = size_t{64} << 10;
  static constexpr size_t kBytes = 32 * kBlockBytes;

  explicit PinnedSlots(const std::shared_ptr<PinnedMemory>& memory);

  // Null if there is no room. `size` is at most a block.
  std::shared_ptr<char> take(size_t size);

 private:
  std::mutex mutex_;
  // A block is free when no slot shares in owning it.
  std::array<std::shared_ptr<std::shared_ptr<PinnedMemory>>, kBytes / kBlockBytes> blocks_;
  size_t block_ = 0;
  size_t used_ = 0;
};

}  // namespace clshadow
