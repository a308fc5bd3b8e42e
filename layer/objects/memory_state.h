#pragma once

#include <memory>
#include <optional>

#include "layer/never_destroyed.h"
#include "layer/objects/registry.h"
#include "layer/objects/storage.h"
#include "shadow/model/launch.h"

namespace clshadow {

// A buffer, sub-buffer, image, pipe or SVM allocation.
struct MemoryState {
  cl_mem handle = nullptr;
  char* svm = nullptr;
  // For a sub-buffer: the buffer that it is part of, and where.
  cl_mem parent = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::optional<ImageShape> image;
  bool is_pipe = false;
  // The host and a running kernel can talk through it.
  bool has_host_atomics = false;
  bool host_can_read = true;
  std::shared_ptr<Storage> storage;
};

// Entries last until the driver destroys the object, which can be after the application's release.
inline Registry<cl_mem, const MemoryState>& memory_objects() {
  return never_destroyed<Registry<cl_mem, const MemoryState>>();
}

void remember_svm(MemoryState allocation);
void forget_svm(const void* start);
// The SVM allocation that holds an address; null if none does.
std::shared_ptr<const MemoryState> find_svm(const void* address);

inline Registry<cl_sampler, const Sampler>& samplers() {
  return never_destroyed<Registry<cl_sampler, const Sampler>>();
}

}  // namespace clshadow
