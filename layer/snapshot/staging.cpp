#include "layer/snapshot/staging.h"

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
  std::unique_ptr<DeviceReader> reader = std::move(readers_[place]);
  lock.unlock();
  if (!reader) reader = std::make_unique<DeviceReader>(place.first, place.second);
  if (!reader->read(buffer.memory.get(), into, how_)) return false;
  lock.lock();
  readers_[place] = std::move(reader);
  if (idle_bytes_ + buffer.size <= kMostIdleBytes) {
    idle_bytes_ += buffer.size;
    idle_.emplace(std::pair{place, buffer.size}, std::move(buffer.memory));
  }
  return true;
}

bool Staging::release_idle() {
  // Released outside the lock: the driver may call the application's destructor callbacks.
  decltype(idle_) buffers;
  decltype(readers_) readers;
  const std::lock_guard lock(mutex_);
  buffers.swap(idle_);
  readers.swap(readers_);
  idle_bytes_ = 0;
  return !buffers.empty();
}

}  // namespace clshadow
