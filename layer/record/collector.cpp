#include "layer/record/collector.h"

#include "layer/objects/waiting.h"
#include "layer/quietly.h"

namespace clshadow {

// Releasing an event can run a destructor callback, which may want a lock that the caller holds.
std::unique_lock<std::mutex> Collector::lock_if_safe() {
  if (is_in_callback() || has_destructor_callbacks()) return {};
  return {mutex_, std::try_to_lock};
}

// A flush is a tenth of what a small launch costs, so launches in quick succession share one.
void Collector::flush_soon(const Recording& recording, Seconds gap) {
  cl_command_queue queue = recording.queue.handle;
  if (!unflushed_ && gap < longest_gap_ && driver.clRetainCommandQueue(queue) == CL_SUCCESS)
    unflushed_ = QueueHandle(queue);
  if (unflushed_.get() == queue)
    last_unflushed_ = std::max(last_unflushed_, recording.ticket);
  else
    driver.clFlush(queue);
}

bool Collector::collect(Recording& recording) {
  const bool is_done = recording.collect();
  if (!is_done && unflushed_) driver.clFlush(unflushed_.get());
  if (!is_done || recording.ticket == last_unflushed_) unflushed_ = {};
  return is_done;
}

void Collector::collect_left() {
  for (; !left_.empty(); left_.pop_front())
    if (const auto oldest = left_.front().lock(); oldest && !collect(*oldest)) return;
  has_left_.store(false, std::memory_order_relaxed);
}

void Collector::after_launch(const std::shared_ptr<Recording>& recording) noexcept {
  constexpr uint64_t kLaunchesBetweenLooks = 16;
  constexpr size_t kMostSpent = 1024;
  const std::unique_lock lock = lock_if_safe();
  if (!lock || !quietly([&] { left_.push_back(recording); })) {
    if (recording->needs_flush) driver.clFlush(recording->queue.handle);
    return;
  }
  const Clock::time_point now = Clock::now();
  if (recording->needs_flush)
    flush_soon(*recording, now - last_launch_.load(std::memory_order_relaxed));
  // One out for one in, so that the next launch finds the memory in the allocator's cache.
  if (spent_.size() == kMostSpent || (!spent_.empty() && spent_.front().use_count() == 1))
    spent_.pop_front();
  if (recording->is_small()) quietly([&] { spent_.push_back(recording); });
  recording->is_left_to_application = true;
  last_launch_.store(now, std::memory_order_relaxed);
  has_left_.store(true, std::memory_order_relaxed);
  if (++launches_ % kLaunchesBetweenLooks == 0) collect_left();
}

[[gnu::noinline]] void Collector::after_unsampled_launch() noexcept {
  constexpr Seconds kShortestGap{100e-6};
  if (!has_left_.load(std::memory_order_relaxed) || since(last_launch_) < kShortestGap) return;
  const std::unique_lock lock = lock_if_safe();
  if (!lock) return;
  last_launch_.store(Clock::now(), std::memory_order_relaxed);
  collect_left();
}

void Collector::let_go() {
  const std::lock_guard lock(mutex_);
  left_.clear();
  spent_.clear();
  unflushed_ = {};
}

void Collector::collect_unless_left(Recording& recording) {
  if (recording.is_collected() ||
      (recording.is_left_to_application &&
       since(last_launch_.load(std::memory_order_relaxed)) < longest_gap_))
    return;
  const std::lock_guard lock(mutex_);
  collect(recording);
}

}  // namespace clshadow
