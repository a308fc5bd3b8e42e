#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "layer/record/recording.h"

namespace clshadow {

// Decides which thread asks the driver about a launch. On NVIDIA's driver, a second thread that
// asks about events and releases them doubles what a small launch costs. So while the application
// keeps launching, it collects what has already come off the device, and our thread stays out.
class Collector {
 public:
  // Field mode passes through here only for some of the launches.
  explicit Collector(bool is_sampling) : longest_gap_(is_sampling ? 2e-3 : 150e-6) {}

  // For the application's thread, under none of our locks. These never wait. The first takes on
  // the flush that the recording may need.
  void after_launch(const std::shared_ptr<Recording>& recording) noexcept;
  void after_unsampled_launch() noexcept;
  // For when the application is about to wait for our thread.
  void take_over() { last_launch_.store({}, std::memory_order_relaxed); }
  // For the recorder's thread.
  void collect_unless_left(Recording& recording);
  void let_go();

 private:
  std::unique_lock<std::mutex> lock_if_safe();
  void flush_soon(const Recording& recording, Seconds gap);
  bool collect(Recording& recording);
  void collect_left();

  const Seconds longest_gap_;
  std::atomic<Clock::time_point> last_launch_;
  std::atomic<bool> has_left_ = false;
  // Guards the rest, and `collect` of every recording.
  std::mutex mutex_;
  std::deque<std::weak_ptr<Recording>> left_;
  // Memory that one thread takes and another frees is slow to take again, so small recordings wait
  // here to be freed by the application's thread.
  std::deque<std::shared_ptr<Recording>> spent_;
  uint64_t launches_ = 0;
  // A queue that we have yet to flush, and the last launch that may need it.
  QueueHandle unflushed_;
  uint64_t last_unflushed_ = 0;
};

}  // namespace clshadow
