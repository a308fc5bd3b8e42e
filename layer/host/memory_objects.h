#pragma once

#include "layer/host/request.h"
#include "layer/host/watch.h"

namespace clshadow::host {

// What only the creating call says of a memory object. The driver is asked for the rest.
struct MemoryRequest {
  cl_mem_flags flags = 0;
  const void* host = nullptr;
  uint64_t buffer_size = 0;
  Box pitches;
  // Others can write it unseen.
  bool is_foreign = false;
  // Its bytes cannot be counted.
  bool is_opaque = false;
};

// Follows the call that makes a memory object.
class NewMemory {
 public:
  NewMemory(const char* function, const MemoryRequest& request) noexcept;
  // Null if the driver refused.
  void end(cl_mem handle) noexcept;

 private:
  void add(cl_mem handle);
  void add_host_pointer(const Object& object, const Area& area);

  const MemoryRequest request_;
  Watch* const watch_;
  const SharedCall call_;
};

}  // namespace clshadow::host
