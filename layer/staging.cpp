#include "layer/staging.h"

namespace clshadow {

StagingBuffer Staging::take(cl_context context, cl_device_id device, size_t size) {
  StagingBuffer buffer{context, device, size, {}};
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = idle_.find({{context, device}, size}); found != idle_.end()) {
      buffer.memory = std::move(idle_.extract(found).mapped());
      idle_bytes_ -= size;
      return buffer;
    }
  }
  buffer.memory =
      MemoryHandle(driver.clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, nullptr));
  return buffer;
}

bool Staging::read(StagingBuffer buffer, std::span<char> into) {
  constexpr size_t kMostIdleBytes = size_t{256} << 20;
  const Place place{buffer.context, buffer.device};
  std::unique_lock lock(mutex_);
  QueueHandle queue = std::move(queues_[place]);
  lock.unlock();
  if (!queue)
    queue = QueueHandle(driver.clCreateCommandQueue(place.first, place.second, 0, nullptr));
  if (!queue ||
      driver.clEnqueueReadBuffer(queue.get(), buffer.memory.get(), CL_TRUE, 0, into.size(),
                                 into.data(), 0, nullptr, nullptr) != CL_SUCCESS)
    return false;
  lock.lock();
  queues_[place] = std::move(queue);
  if (idle_bytes_ + buffer.size <= kMostIdleBytes) {
    idle_bytes_ += buffer.size;
    idle_.emplace(std::pair{place, buffer.size}, std::move(buffer.memory));
  }
  return true;
}

bool Staging::release_idle() {
  // Released outside the lock: the driver may call the application's destructor callbacks.
  decltype(idle_) buffers;
  decltype(queues_) queues;
  const std::lock_guard lock(mutex_);
  buffers.swap(idle_);
  queues.swap(queues_);
  idle_bytes_ = 0;
  return !buffers.empty();
}

}  // namespace clshadow
