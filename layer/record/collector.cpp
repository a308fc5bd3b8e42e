#include "layer/record/collector.h"

#include "layer/objects/waiting.h"
#include "layer/quietly.h"

namespace clshadow {

void Collector::after_launch(const std::shared_ptr<Recording>& recording) noexcept {
  constexpr uint64_t kLaunchesBetweenLooks = 16;
  constexpr size_t kMostSpent = 1024;
  // Releasing an event can run a destructor callback, which may want a lock that the caller holds.
  if (is_in_callback() || has_destructor_callbacks()) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !quietly([&] { left_.push_back(recording); })) return;
  if (spent_.size() == kMostSpent) spent_.pop_front();
  for (int i = 0; i < 2 && !spent_.empty() && spent_.front().use_count() == 1; ++i)
    spent_.pop_front();
  if (recording->is_small()) quietly([&] { spent_.push_back(recording); });
  recording->is_left_to_application = true;
  last_launch_.store(Clock::now(), std::memory_order_relaxed);
  if (++launches_ % kLaunchesBetweenLooks != 0) return;
  for (; !left_.empty(); left_.pop_front())
    if (const auto oldest = left_.front().lock(); oldest && !oldest->collect()) return;
}

void Collector::let_go() {
  const std::lock_guard lock(mutex_);
  left_.clear();
  spent_.clear();
}

void Collector::collect_unless_left(Recording& recording) {
  constexpr Seconds kLongestGap{150e-6};
  if (recording.is_collected() ||
      (recording.is_left_to_application &&
       since(last_launch_.load(std::memory_order_relaxed)) < kLongestGap))
    return;
  const std::lock_guard lock(mutex_);
  recording.collect();
}

}  // namespace clshadow
