#pragma once

#include <CL/cl_icd.h>

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// OpenCL through a dispatch table. Nothing in clshadow links a loader: the layer calls the next
// table in its chain, and an executor calls its driver's own.
namespace clshadow {

// The table that this process calls. Set once, before any call.
inline cl_icd_dispatch driver{};  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// Owns one reference to an OpenCL object.
template <class Object, auto Release>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Object object) : object_(object) {}
  Handle(Handle&& other) noexcept : object_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (object_) (driver.*Release)(object_);
  }

  [[nodiscard]] Object get() const { return object_; }
  [[nodiscard]] Object release() { return std::exchange(object_, nullptr); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  Object object_ = nullptr;
};

using ContextHandle = Handle<cl_context, &cl_icd_dispatch::clReleaseContext>;
using QueueHandle = Handle<cl_command_queue, &cl_icd_dispatch::clReleaseCommandQueue>;
using MemoryHandle = Handle<cl_mem, &cl_icd_dispatch::clReleaseMemObject>;
using SamplerHandle = Handle<cl_sampler, &cl_icd_dispatch::clReleaseSampler>;
using ProgramHandle = Handle<cl_program, &cl_icd_dispatch::clReleaseProgram>;
using KernelHandle = Handle<cl_kernel, &cl_icd_dispatch::clReleaseKernel>;
using EventHandle = Handle<cl_event, &cl_icd_dispatch::clReleaseEvent>;

// The answer of a clGet...Info call; zero or empty if it fails.
template <class T, class Query, class... Subject>
T query(Query get, Subject... subject) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers, and their size is meant
  return get(subject..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <class T, class Query, class... Subject>
std::vector<T> query_list(Query get, Subject... subject) {
  size_t bytes = 0;
  if (get(subject..., 0, nullptr, &bytes) != CL_SUCCESS || bytes == 0) return {};
  std::vector<T> items(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  if (get(subject..., bytes, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

template <class Query, class... Subject>
std::string query_text(Query get, Subject... subject) {
  std::vector<char> text = query_list<char>(get, subject...);
  text.push_back('\0');
  return text.data();
}

}  // namespace clshadow
