#pragma once

#include <deque>
#include <unordered_map>

#include "layer/host/host_pointers.h"

namespace clshadow::host {

struct OpenMap {
  uint64_t number = 0;
  uint64_t object = 0;
  // In the storage, and in addresses.
  Area area;
  Area host_area;
  bool writes = false;
};

// The bytes that a memory object and its sub-buffers share.
struct Bytes {
  uint64_t storage = 0;
  std::shared_ptr<Frontier> uses = std::make_shared<Frontier>();
  std::vector<OpenMap> maps;
  HostPointers::Pointer host_pointer;
  // The application's objects that have them, and commands that use them and are not yet placed.
  size_t users = 0;
  // The latest release of one of those objects.
  std::optional<SharedCall> released;
};

// One of the application's objects, while it holds references and for a while afterwards.
struct Object {
  enum class Kind : uint8_t { context, queue, memory, sampler, program, kernel, event };

  Kind kind = Kind::context;
  uint64_t number = 0;
  size_t references = 1;
  SharedCall created;
  // Null while the application may use it.
  SharedCall released;

  // A queue has the first, an event the second, and a kernel the next three.
  std::shared_ptr<QueueOrder> order;
  SharedPoint point;
  std::string kernel_name;
  std::shared_ptr<Object> program;
  std::vector<std::shared_ptr<Object>> arguments;
  // A memory object has both, unless its bytes cannot be followed.
  SharedMemoryObject memory;
  std::shared_ptr<Bytes> bytes;
  // The SVM allocation that is a buffer's storage. A kernel that gets the one can reach the other.
  std::shared_ptr<Object> allocation;

  // "buffer 3".
  [[nodiscard]] std::string name() const;
};

using SharedObject = std::shared_ptr<Object>;

template <class Handle>
constexpr std::optional<Object::Kind> kind_of() {
  using Kind = Object::Kind;
  if (std::is_same_v<Handle, cl_context>) return Kind::context;
  if (std::is_same_v<Handle, cl_command_queue>) return Kind::queue;
  if (std::is_same_v<Handle, cl_mem>) return Kind::memory;
  if (std::is_same_v<Handle, cl_sampler>) return Kind::sampler;
  if (std::is_same_v<Handle, cl_program>) return Kind::program;
  if (std::is_same_v<Handle, cl_kernel>) return Kind::kernel;
  if (std::is_same_v<Handle, cl_event>) return Kind::event;
  return std::nullopt;
}

// Counts the application's own references, whatever the driver and the layer hold.
class Objects {
 public:
  explicit Objects(Journal& journal) : journal_(journal) {}

  SharedObject add(Object::Kind kind, const void* handle, SharedCall created);
  // Null for a handle that is not known as one of this kind.
  [[nodiscard]] SharedObject find(Object::Kind kind, const void* handle) const;
  template <class Handle>
  [[nodiscard]] SharedObject find(Handle handle) const {
    return find(*kind_of<Handle>(), handle);
  }
  // For an object whose references cannot be counted.
  void forget(const void* handle) { objects_.erase(handle); }

  void retain(Object& object);
  void release(const void* handle, Object& object, const SharedCall& call);
  // The driver has given the handle out again, so something else has kept the object alive.
  void revive(const void* handle);
  // Whether using it is a fault.
  [[nodiscard]] bool is_gone(const SharedObject& object) const;
  // Gives back one of the `users` of a storage.
  void leave(Bytes& bytes);

  [[nodiscard]] bool has_unordered_queues() const { return queues_ > 1 || has_out_of_order_queue; }
  [[nodiscard]] std::vector<HostFault> leaks() const;

  bool has_out_of_order_queue = false;

 private:
  Journal& journal_;
  std::unordered_map<const void*, SharedObject> objects_;
  // The latest to be released, oldest first.
  std::deque<std::pair<const void*, std::weak_ptr<Object>>> released_;
  std::array<uint64_t, 7> numbers_{};
  size_t queues_ = 0;
  // Objects that keep a context alive.
  size_t context_holders_ = 0;
};

// `how` is a phrase such as "clFinish uses".
HostFault use_after_release(const Object& object, const std::string& how, const Call& call);

}  // namespace clshadow::host
