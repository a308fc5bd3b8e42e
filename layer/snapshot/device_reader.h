#pragma once

#include <memory>
#include <optional>
#include <span>

#include "layer/snapshot/pinned_memory.h"
#include "shadow/model/byte_set.h"
#include "shadow/system/clock.h"

namespace clshadow {

// Part of a buffer, with no command pending that writes it.
struct DeviceBytes {
  cl_mem buffer = nullptr;
  uint64_t start = 0;
  uint64_t size = 0;
};

// Reads buffers through a queue of our own. For one thread at a time.
class DeviceReader {
 public:
  static constexpr size_t kWindowBytes = size_t{16} << 20;

  // Without a quota of pinned memory, all reads are plain ones.
  DeviceReader(cl_context context, cl_device_id device, Quota* pinned);

  // Copies `parts` to the same places in `into`, whose first `pinned_bytes` are pinned. NVIDIA's
  // driver keeps the application out for the whole of a read to any other memory, so the rest
  // goes through a window.
  bool read(const DeviceBytes& from, const ByteSet& parts, char* into, size_t pinned_bytes = 0);
  // Each turn of the window wakes the threads that copy, so a read of this size may want a wider
  // one. It takes at most half of what is left of the quota.
  void widen_window_for(uint64_t size);
  // In bytes a second; nothing if the device does not say.
  std::optional<double> measure_copy_rate(const DeviceBytes& from) const;

  [[nodiscard]] cl_context context() const { return context_; }
  [[nodiscard]] cl_device_id device() const { return device_; }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
  [[nodiscard]] bool has_window() const { return window_ != nullptr; }
  // How often it has waited for the device.
  [[nodiscard]] uint64_t round_trips() const { return round_trips_; }

 private:
  // Enqueues reads into consecutive memory or, without `is_packed`, into place.
  EventHandle request(const DeviceBytes& from, const ByteSet& parts, char* into, bool is_packed);
  // `bytes` is how much has yet to arrive, as far as that is known.
  bool await(const EventHandle& event, uint64_t bytes = 0);
  bool read_through_window(const DeviceBytes& from, const ByteSet& parts, const ByteSet& pinned,
                           char* into);

  cl_context context_;
  cl_device_id device_;
  Quota* pinned_;
  QueueHandle queue_;
  std::unique_ptr<PinnedMemory> window_;
  uint64_t round_trips_ = 0;
};

}  // namespace clshadow
