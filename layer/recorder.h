#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>

#include "config/settings.h"
#include "layer/checker_link.h"
#include "layer/recording.h"

namespace clshadow {

// Holds recordings within the memory limit, and runs the thread that takes them from the device
// to the checker. It lives as long as the process.
class Recorder {
 public:
  explicit Recorder(const Settings& settings);

  Ledger& ledger() { return link_.ledger(); }
  Arena& arena() { return arena_; }
  Staging& staging() { return staging_; }
  // Held round a launch and its snapshots, so that no other launch comes between them.
  std::mutex& lock_for(cl_command_queue queue);
  [[nodiscard]] bool has_checker() const { return has_checker_; }
  void count_skipped(Skip reason);

  // Makes room for a launch's snapshots, waiting if that is allowed and safe. `submit` must follow.
  bool reserve(uint64_t bytes);
  void submit(const std::shared_ptr<Recording>& recording);
  // Waits briefly for the checker to have the launch, in case it kills the process.
  void await_announcement(const Recording& recording);

  // For when the application has waited for the device: it may now see a wrong result and abort.
  // Waits briefly for the checker to have what has finished, unless that is costing too much.
  void hand_over_finished();

  // Lets go of the device memory and events that snapshots hold. False if they held none.
  [[gnu::cold, gnu::noinline]] bool give_back_memory();
  // Waits for queued work to leave the device, then makes no OpenCL call until the next launch.
  void drain();
  // Waits for the checker's summary. Returns whether there were findings.
  bool finish();
  void abandon() const;

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Recordings = std::deque<std::shared_ptr<Recording>>;

  template <class Condition>
  bool wait(Lock& lock, Seconds patience, Condition done);
  void wait_for_device(Lock& lock, Seconds patience);

  void run();
  bool step();
  bool poll_device();
  bool talk_to_checker();
  void replace_checker();
  void retire(const std::shared_ptr<Recording>& recording, Seconds shadow_time);
  void keep_for_reuse(const Recording& recording);
  void release_idle_memory();

  const Settings& settings_;
  CheckerLink link_;
  Arena arena_;
  Staging staging_;
  std::array<std::mutex, 16> queue_locks_;
  std::atomic<bool> has_checker_ = false;

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable progressed_;
  Recordings inbox_;
  uint64_t next_ticket_ = 0;
  uint64_t reserved_bytes_ = 0;
  size_t reservations_ = 0;
  size_t on_device_ = 0;
  size_t at_checker_ = 0;
  uint64_t steps_with_progress_ = 0;
  uint64_t steps_begun_ = 0;
  uint64_t steps_ended_ = 0;
  // Every launch before this ticket has gone to the checker.
  uint64_t handed_over_ = 0;
  Clock::time_point next_hand_over_;
  bool hurry_ = false;
  bool asleep_ = false;
  bool device_off_limits_ = false;
  bool in_driver_ = false;
  bool finishing_ = false;
  bool finished_ = false;

  // The thread's own.
  std::map<cl_command_queue, Recordings> by_queue_;
  std::unordered_map<uint64_t, std::shared_ptr<Recording>> sent_;
  std::vector<std::shared_ptr<Recording>> to_announce_;
  std::deque<std::shared_ptr<Snapshot>> reusable_;
  uint64_t reusable_bytes_ = 0;
  bool said_goodbye_ = false;
};

}  // namespace clshadow
