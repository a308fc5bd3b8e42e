#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <tuple>

#include "layer/snapshot/device_reader.h"

namespace clshadow {

// A buffer on the device that holds a snapshot until our thread reads it.
struct StagingBuffer {
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  size_t size = 0;
  MemoryHandle memory;
};

// These hold the application's contexts alive, so they are let go whenever work pauses.
class Staging {
 public:
  explicit Staging(Reading how) : how_(how) {}

  // Its memory is empty if the device has no room.
  StagingBuffer take(cl_context context, cl_device_id device, size_t size);
  // Reads a buffer whose copy has finished, through a queue of our own, and takes it back.
  bool read(StagingBuffer buffer, std::span<char> into);
  // Whether there was anything to release.
  bool release_idle();

 private:
  using Place = std::pair<cl_context, cl_device_id>;

  const Reading how_;
  std::mutex mutex_;
  std::multimap<std::pair<Place, size_t>, MemoryHandle> idle_;
  size_t idle_bytes_ = 0;
  std::map<Place, std::unique_ptr<DeviceReader>> readers_;
};

}  // namespace clshadow
