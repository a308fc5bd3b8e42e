#pragma once

#include <list>
#include <mutex>

#include "layer/snapshot/quota.h"
#include "shadow/opencl/api.h"

namespace clshadow {

// A buffer on the device that holds a snapshot until it has been read.
struct StagingBuffer {
  Quota::Share share;
  MemoryHandle memory;
};

// The staging buffers of one device, within a limit. For any thread.
class Staging {
 public:
  Staging(cl_context context, uint64_t limit) : context_(context), quota_(limit) {}

  // Its memory is empty if the limit or the device leaves no room.
  StagingBuffer take(size_t size);
  void take_back(StagingBuffer buffer);
  // Whether there was anything to release.
  bool release_idle();

 private:
  cl_context context_;
  Quota quota_;
  std::mutex mutex_;
  // The latest first.
  std::list<StagingBuffer> idle_;
  uint64_t idle_bytes_ = 0;
};

}  // namespace clshadow
