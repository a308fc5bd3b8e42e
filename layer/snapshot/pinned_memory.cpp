#include "layer/snapshot/pinned_memory.h"

#include "shadow/system/mapping.h"

namespace clshadow {

PinnedMemory::PinnedMemory(cl_context context, cl_command_queue queue, size_t size, Quota& quota)
    : share_(quota.take(size)) {
  if (!share_ || driver.clRetainCommandQueue(queue) != CL_SUCCESS) return;
  queue_ = QueueHandle(queue);
  buffer_ =
      MemoryHandle(driver.clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, nullptr, nullptr));
  if (buffer_)
    data_ = static_cast<char*>(driver.clEnqueueMapBuffer(queue, buffer_.get(), CL_TRUE,
                                                         CL_MAP_READ | CL_MAP_WRITE, 0, size, 0,
                                                         nullptr, nullptr, nullptr));
}

PinnedMemory::~PinnedMemory() {
  if (!data_) return;
  driver.clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), data_, 0, nullptr, nullptr);
  driver.clFlush(queue_.get());
}

PinnedSlots::PinnedSlots(const std::shared_ptr<PinnedMemory>& memory) {
  for (auto& block : blocks_) block = std::make_shared<std::shared_ptr<PinnedMemory>>(memory);
}

std::shared_ptr<char> PinnedSlots::take(size_t size) {
  constexpr size_t kAlignment = 128;
  const std::lock_guard lock(mutex_);
  char* const start = (*blocks_[0])->data();
  if (!start) return nullptr;
  if (used_ + size > kBlockBytes) {
    const auto* free =
        std::ranges::find(blocks_, 1, [](const auto& one) { return one.use_count(); });
    if (free == blocks_.end()) return nullptr;
    block_ = free - blocks_.begin();
    used_ = 0;
  }
  const size_t place = std::exchange(used_, round_up(used_ + size, kAlignment));
  return {blocks_.at(block_), start + block_ * kBlockBytes + place};
}

}  // namespace clshadow
