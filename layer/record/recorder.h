#pragma once

#include <array>
#include <mutex>

#include "config/settings.h"
#include "layer/record/forwarder.h"
#include "layer/record/journal_pages.h"
#include "layer/record/poll_schedule.h"

namespace clshadow {

// Decides when the application's threads wait for the device or the checker, and runs the thread
// that forwards their launches. It lives as long as the process.
class Recorder {
 public:
  Recorder(const Settings& settings, std::unique_ptr<Destination> destination);

  Ledger& ledger() { return ledger_; }
  SkipNotes& skip_notes() { return forwarder_.skip_notes(); }
  SnapshotMemory& memory() { return memory_; }
  Collector& collector() { return collector_; }
  SharedCall call_here(const char* function, int32_t status = 0) {
    return destination_->call_here(function, status);
  }
  // Held round a launch and its snapshots, so that no other launch comes between them.
  std::mutex& lock_for(cl_command_queue queue);
  [[nodiscard]] bool has_checker() const { return has_checker_; }
  void count_skipped(Skip reason);

  // Reserves memory for a launch's snapshots, waiting if that is allowed and safe. `submit` must
  // follow. In field mode, the first launch of a kernel comes before the repeats of others.
  bool reserve(uint64_t bytes, const KernelHistory& kernel);
  void submit(const std::shared_ptr<Recording>& recording);
  // Waits briefly for the checker to have the launch, in case it kills the process.
  void await_announcement(const Recording& recording);

  void post(JournalEntry entry);
  // Waits while the checker is far behind with the journal. If `is_urgent`, also waits briefly for
  // it to have every entry.
  void await_journal(bool is_urgent);

  // For when the application has waited for the device: it may now see a wrong result and abort.
  // Waits briefly for the checker to have what has finished, unless that is costing too much.
  void hand_over_finished();

  // For memory that only the caller and snapshots hold.
  void await_snapshots_of(const SharedMemory& memory);
  // Lets go of the device memory and events that snapshots hold. False if they held none.
  [[gnu::cold, gnu::noinline]] bool give_back_memory();
  // Waits for queued work to leave the device, then makes no OpenCL call until the next launch.
  void drain();
  // Waits for the checker's summary.
  void finish();
  // In place of that, where the system has ended our thread.
  void finish_alone();
  // In a forked child.
  void abandon() const;

 private:
  using Lock = PollSchedule::Lock;
  enum class Phase : uint8_t { running, finishing, finished };

  void start_thread();
  void run();
  void step(Lock& lock);
  void sleep_until_needed(Lock& lock);
  [[nodiscard]] bool has_work() const {
    return !backlog_.empty() || !journal_.is_sent() || is_journal_behind() ||
           phase_ != Phase::running;
  }
  [[nodiscard]] bool is_journal_behind() const;
  void wait_for_device(Lock& lock, Seconds patience);
  void wait_for_room(Lock& lock, uint64_t bytes, uint64_t limit);
  void tidy(Lock& lock, const std::function<void()>& work);

  const Settings& settings_;
  const std::unique_ptr<Destination> destination_;
  Ledger& ledger_;
  std::atomic<bool> has_checker_ = false;
  SnapshotMemory memory_;
  Collector collector_;
  Forwarder forwarder_;
  std::array<std::mutex, 16> queue_locks_;

  // Guards all that follows it.
  std::mutex mutex_;
  Backlog backlog_;
  JournalPages journal_;
  PollSchedule schedule_;
  Phase phase_ = Phase::running;
  Clock::time_point next_hand_over_;
  // Until then, room is being made for the first launch of some kernel.
  Clock::time_point yield_until_;
  // Once the process has begun to exit, the driver may be gone.
  bool thread_may_call_driver_ = true;
  bool thread_is_in_driver_ = false;
};

}  // namespace clshadow
