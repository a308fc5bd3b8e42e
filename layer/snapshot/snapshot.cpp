#include "layer/snapshot/snapshot.h"

#include "layer/objects/waiting.h"
#include "layer/quietly.h"

namespace clshadow {
namespace {

constexpr Triple kOrigin{};

}  // namespace

Snapshot::~Snapshot() {
  // The device may still write there.
  if (state_ == State::pending) new (std::nothrow) HostMemory(std::move(host_));
}

cl_int Snapshot::copy_to_host(const Region& region, cl_command_queue queue, cl_uint count,
                              const cl_event* wait_for, cl_event* event) {
  host_ = memory_.arena.allocate(source_.size);
  char* into = host_.bytes.data();
  if (source_.svm)
    return driver.clEnqueueSVMMemcpy(queue, CL_FALSE, into, source_.svm + source_.offset,
                                     source_.size, count, wait_for, event);
  if (region.image)
    return driver.clEnqueueReadImage(queue, source_.memory, CL_FALSE, kOrigin.data(),
                                     region.image->extent.data(), 0, 0, into, count, wait_for,
                                     event);
  return driver.clEnqueueReadBuffer(queue, source_.memory, CL_FALSE, source_.offset, source_.size,
                                    into, count, wait_for, event);
}

cl_int Snapshot::copy_on_device(const Region& region, const QueueFacts& queue, cl_uint count,
                                const cl_event* wait_for, cl_event* event) {
  staged_ = memory_.staging.take(queue.context, queue.device, source_.size);
  if (!staged_.memory) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (region.image)
    return driver.clEnqueueCopyImageToBuffer(queue.handle, source_.memory, staged_.memory.get(),
                                             kOrigin.data(), region.image->extent.data(), 0, count,
                                             wait_for, event);
  return driver.clEnqueueCopyBuffer(queue.handle, source_.memory, staged_.memory.get(),
                                    source_.offset, 0, source_.size, count, wait_for, event);
}

SharedEvent Snapshot::enqueue(const Region& region, const QueueFacts& queue,
                              std::span<const cl_event> wait_for) {
  const auto count = static_cast<cl_uint>(wait_for.size());
  const cl_event* list = wait_for.empty() ? nullptr : wait_for.data();
  // A GPU's copy to pageable memory blocks the caller, even when asked not to.
  const bool cpu = queue.primary->is_cpu;
  if (source_.svm && !cpu && !may_wait_for_device()) return nullptr;
  const auto owner = std::make_shared<EventHandle>();
  cl_event event = nullptr;
  const cl_int status = source_.svm || (cpu && region.host_can_read)
                            ? copy_to_host(region, queue.handle, count, list, &event)
                            : copy_on_device(region, queue, count, list, &event);
  if (status != CL_SUCCESS) return nullptr;
  *owner = EventHandle(event);
  state_ = State::pending;
  return event_ = owner;
}

Snapshot::State Snapshot::poll() {
  if (state_ != State::pending) return state_;
  const cl_int status = execution_status(event_->get());
  if (status > CL_COMPLETE) return state_;
  event_ = nullptr;
  state_ = status == CL_COMPLETE ? State::ready : State::failed;
  StagingBuffer staged = std::move(staged_);
  if (state_ == State::ready && staged.memory) {
    state_ = State::failed;
    quietly([&] {
      host_ = memory_.arena.allocate(source_.size);
      if (memory_.staging.read(std::move(staged), host_.bytes)) state_ = State::ready;
    });
  }
  return state_;
}

}  // namespace clshadow
