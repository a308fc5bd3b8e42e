#pragma once

#include <span>

#include "shadow/opencl/api.h"

namespace clshadow {

// NVIDIA's driver keeps the application out for as long as a blocking read lasts, and any read to
// pageable memory blocks. Pieces through a window of pinned memory leave it alone, at a quarter of
// the rate.
enum class Reading : uint8_t { quickly, unobtrusively };

// Reads buffers through a queue of our own. For one thread at a time.
class DeviceReader {
 public:
  DeviceReader(cl_context context, cl_device_id device);
  DeviceReader(const DeviceReader&) = delete;
  DeviceReader& operator=(const DeviceReader&) = delete;
  ~DeviceReader();

  bool read(cl_mem buffer, std::span<char> into, Reading how);

 private:
  bool open_window();
  bool read_in_pieces(cl_mem buffer, std::span<char> into);

  cl_context context_;
  QueueHandle queue_;
  MemoryHandle pinned_;
  char* window_ = nullptr;
};

}  // namespace clshadow
