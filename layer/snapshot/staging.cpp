#include "layer/snapshot/staging.h"

namespace clshadow {

StagingBuffer Staging::take(size_t size) {
  std::unique_lock lock(mutex_);
  if (const auto found =
          std::ranges::find(idle_, size, [](const auto& idle) { return idle.share.bytes(); });
      found != idle_.end()) {
    StagingBuffer buffer = std::move(*found);
    idle_.erase(found);
    idle_bytes_ -= size;
    return buffer;
  }
  lock.unlock();
  if (quota_.left() < size) release_idle();
  StagingBuffer buffer{quota_.take(size)};
  if (buffer.share)
    buffer.memory =
        MemoryHandle(driver.clCreateBuffer(context_, CL_MEM_READ_WRITE, size, nullptr, nullptr));
  return buffer.memory ? std::move(buffer) : StagingBuffer();
}

// Buffers are released outside the lock: the driver may call the application's callbacks.
void Staging::take_back(StagingBuffer buffer) {
  constexpr size_t kMostIdle = 256;
  std::list<StagingBuffer> unwanted;
  const std::lock_guard lock(mutex_);
  idle_bytes_ += idle_.emplace_front(std::move(buffer)).share.bytes();
  uint64_t most_bytes = uint64_t{256} << 20;
  for (const StagingBuffer& idle : idle_) most_bytes = std::max(most_bytes, 5 * idle.share.bytes());
  while (idle_bytes_ > most_bytes || idle_.size() > kMostIdle) {
    idle_bytes_ -= idle_.back().share.bytes();
    unwanted.splice(unwanted.end(), idle_, std::prev(idle_.end()));
  }
}

bool Staging::release_idle() {
  std::list<StagingBuffer> unwanted;
  const std::lock_guard lock(mutex_);
  unwanted.swap(idle_);
  idle_bytes_ = 0;
  return !unwanted.empty();
}

}  // namespace clshadow
