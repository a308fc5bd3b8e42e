#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "layer/never_destroyed.h"
#include "layer/objects/registry.h"
#include "layer/objects/storage.h"
#include "shadow/model/launch.h"

namespace clshadow {

using EnqueueCopy = decltype(cl_icd_dispatch::clEnqueueSVMMemcpy);

// A buffer, sub-buffer, image or pipe, or an allocation of SVM or unified shared memory.
struct MemoryState {
  cl_mem handle = nullptr;
  // An allocation has these in place of a handle.
  char* pointer = nullptr;
  EnqueueCopy copy = nullptr;
  // These are set for memory that kernels can reach through stored pointers. It is on no device in
  // particular if `device` is null.
  uint64_t address = 0;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  // For a buffer whose storage is an SVM allocation: where it starts in that.
  uint64_t svm_address = 0;
  // For a sub-buffer: the buffer that it is part of, and where.
  cl_mem parent = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::optional<ImageShape> image;
  bool is_pipe = false;
  // Freeing it may wait for every command that uses it, snapshots included.
  bool is_unified = false;
  // The host and a running kernel can talk through it.
  bool has_host_atomics = false;
  bool host_can_read = true;
  bool host_can_write = true;
  std::shared_ptr<Storage> storage;
  // For memory with an address: called when the last snapshot of it has been taken.
  mutable std::function<void()> when_unused;
};

// Entries last until the driver destroys the object, which can be after the application's release.
inline Registry<cl_mem, const MemoryState>& memory_objects() {
  return never_destroyed<Registry<cl_mem, const MemoryState>>();
}

using SharedMemory = std::shared_ptr<const MemoryState>;

// Memory that has an address, for as long as the application may use it.
void remember_addressed(MemoryState memory);
// Null if none starts there.
SharedMemory forget_addressed(uint64_t start);
// The one that holds an address, or ends at it. Null if none does.
SharedMemory find_addressed(uint64_t address);
inline SharedMemory find_addressed(const void* pointer) {
  return find_addressed(reinterpret_cast<uintptr_t>(pointer));
}
// The SVM allocation that is a buffer's storage, or null.
SharedMemory allocation_under(const MemoryState& buffer);
// Nothing if there are more than `most`.
std::optional<std::vector<SharedMemory>> all_addressed(cl_context context, size_t most);
// False while the process has none, and quick.
bool is_any_addressed();

inline Registry<cl_sampler, const Sampler>& samplers() {
  return never_destroyed<Registry<cl_sampler, const Sampler>>();
}

}  // namespace clshadow
