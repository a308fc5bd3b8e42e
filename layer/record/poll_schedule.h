#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "shadow/system/clock.h"

namespace clshadow {

// When the recorder's thread takes its steps, and how other threads wait for them. The thread has
// to poll, because a callback never comes for a cancelled command. The caller holds the recorder's
// lock.
class PollSchedule {
 public:
  using Lock = std::unique_lock<std::mutex>;

  // For the recorder's thread.
  void begin_step() { ++steps_begun_; }
  void end_step(bool made_progress) {
    ++steps_ended_;
    if (made_progress) ++steps_with_progress_;
    if (std::exchange(is_hurried_, false) || made_progress) last_active_ = Clock::now();
    wake_waiters();
  }
  [[nodiscard]] bool is_between_steps() const { return steps_begun_ == steps_ended_; }
  [[nodiscard]] bool was_just_active() const { return since(last_active_) < Seconds(0.05); }
  void wake_waiters() { stepped_.notify_all(); }
  // Pausing even after progress lets small launches travel in batches.
  void pause(Lock& lock) {
    const Seconds time = std::clamp(since(last_active_) / 4, Seconds(100e-6), Seconds(5e-3));
    work_arrived_.wait_until(lock, from_now(time));
  }
  // False if there is still no work after `limit`.
  template <class Condition>
  bool sleep(Lock& lock, Seconds limit, Condition has_work) {
    is_asleep_ = true;
    const bool woken = work_arrived_.wait_until(lock, from_now(limit), has_work);
    is_asleep_ = false;
    last_active_ = Clock::now();
    return woken;
  }

  // For the application's threads.
  void wake_if_asleep() {
    if (is_asleep_) work_arrived_.notify_one();
  }
  // False if the recorder's thread got nothing done for as long as `patience`.
  template <class Condition>
  bool wait(Lock& lock, Seconds patience, Condition done) {
    while (!done()) {
      const uint64_t seen = steps_with_progress_;
      hurry();
      if (!stepped_.wait_until(lock, from_now(patience),
                               [&] { return done() || steps_with_progress_ != seen; }))
        return false;
    }
    return true;
  }
  // Gives up after `steps` whole steps, or after `limit`.
  template <class Condition>
  void wait_for_steps(Lock& lock, uint64_t steps, Seconds limit, Condition done) {
    const uint64_t last = steps_begun_ + steps;
    hurry();
    stepped_.wait_until(lock, from_now(limit), [&] { return steps_ended_ >= last || done(); });
  }

 private:
  void hurry() {
    is_hurried_ = true;
    work_arrived_.notify_one();
  }

  std::condition_variable work_arrived_;
  std::condition_variable stepped_;
  uint64_t steps_begun_ = 0;
  uint64_t steps_ended_ = 0;
  uint64_t steps_with_progress_ = 0;
  Clock::time_point last_active_ = Clock::now();
  bool is_hurried_ = false;
  bool is_asleep_ = false;
};

}  // namespace clshadow
