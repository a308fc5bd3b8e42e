#pragma once

#include "layer/host/request.h"
#include "layer/host/watch.h"
#include "layer/objects/memory_state.h"

namespace clshadow::host {

// An allocation goes among the memory objects under a handle that no object and no aligned pointer
// can have.
inline cl_mem handle_of(const MemoryState& memory) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return memory.pointer ? reinterpret_cast<cl_mem>(memory.address + 1) : memory.handle;
}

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
  // Returns the host memory that the object starts from, if any.
  std::optional<Area> add_storage(const Object& object, const MemoryState& state,
                                  cl_mem_flags flags);
  void add_host_pointer(const Object& object, const Area& area);

  const MemoryRequest request_;
  Watch* const watch_;
  const SharedCall call_;
};

}  // namespace clshadow::host
