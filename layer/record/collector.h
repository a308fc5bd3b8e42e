#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "layer/record/recording.h"

namespace clshadow {

// Decides which thread asks the driver about a launch. On NVIDIA's driver, a second thread that
// asks about events and releases them doubles what a small launch costs. So while the application
// keeps launching small work, it collects the results itself, and our thread stays out.
class Collector {
 public:
  // For the application's thread, under none of our locks. It never waits.
  void after_launch(const std::shared_ptr<Recording>& recording) noexcept;
  // For when the application is about to wait for our thread.
  void take_over() { last_launch_.store({}, std::memory_order_relaxed); }
  // For the recorder's thread.
  void collect_unless_left(Recording& recording);
  void let_go();

 private:
  std::atomic<Clock::time_point> last_launch_;
  // Guards the rest, and `collect` of every recording.
  std::mutex mutex_;
  std::deque<std::weak_ptr<Recording>> left_;
  // Memory that one thread takes and another frees is slow to take again, so small recordings wait
  // here to be freed by the application's thread.
  std::deque<std::shared_ptr<Recording>> spent_;
  uint64_t launches_ = 0;
};

}  // namespace clshadow
