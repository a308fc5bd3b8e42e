#include "layer/record/recorder.h"

#include "layer/objects/waiting.h"
#include "layer/quietly.h"
#include "layer/record/message.h"
#include "shadow/model/text.h"
#include "shadow/system/parallel.h"
#include "shadow/system/this_process.h"

namespace clshadow {
namespace {

// Running further ahead of the checker gains nothing, and fresh pages are slow.
constexpr uint64_t kComfortableBacklog = uint64_t{96} << 20;
constexpr size_t kComfortableLaunches = 2048;
constexpr size_t kLargeLaunchesAtOnce = 2;
constexpr Seconds kIdleAfter{0.5};
// Field mode's pauses are longer than that, and pinning memory again would cost more than a sample.
constexpr Seconds kFieldIdleAfter{20};
constexpr Seconds kBriefly{1};
// How long queued work may show no progress before we stop waiting for it.
constexpr Seconds kDevicePatience{10};
constexpr Seconds kForever{1e8};

}  // namespace

Recorder::Recorder(const Settings& settings, std::unique_ptr<Destination> destination)
    : settings_(settings),
      destination_(std::move(destination)),
      ledger_(destination_->ledger()),
      memory_(settings),
      collector_(settings.mode == Mode::field),
      forwarder_(settings, *destination_, collector_) {
  // In the field, no more of our threads than one may compete with the application's.
  if (settings.mode == Mode::field) limit_parallel_work(1);
  start_thread();
}

void Recorder::start_thread() {
  has_checker_ = destination_->is_open();
  if (has_checker_ && start_quiet_thread("clshadow", [this] { run(); })) return;
  destination_->close();
  has_checker_ = false;
  phase_ = Phase::finished;
}

void Recorder::run() {
  // Releasing an event here can run the application's destructor callbacks.
  const CallbackScope never_waits;
  Lock lock(mutex_);
  for (step(lock); phase_ != Phase::finished; step(lock)) {
    // Being woken for each sample would cost the application a system call.
    if (has_work() || (settings_.mode == Mode::field && schedule_.was_just_active()))
      schedule_.pause(lock);
    else
      sleep_until_needed(lock);
  }
}

void Recorder::step(Lock& lock) {
  schedule_.begin_step();
  const bool may_poll = thread_is_in_driver_ = thread_may_call_driver_;
  const bool is_last = phase_ == Phase::finishing;
  bool moved = false;
  quietly([&] {
    const Recordings arrivals = backlog_.take_arrivals();
    // A launch's entry should be there before its memory.
    JournalPage page{journal_.take(is_last || backlog_.any_on_device())};
    lock.unlock();
    if (!page.entries.empty()) destination_->post(std::move(page));
    forwarder_.add(arrivals);
    moved = may_poll && forwarder_.poll_device();
    if (auto complaint = memory_.take_complaint())
      destination_->post(Complaint{std::move(*complaint)});
    if (SkippedLaunches skipped = skip_notes().take(); !skipped.kinds.empty())
      destination_->post(std::move(skipped));
    if (is_last) forwarder_.say_goodbye();
    moved = forwarder_.talk_to_checker() || moved;
  });
  if (!lock) lock.lock();
  thread_is_in_driver_ = false;
  backlog_.note(forwarder_.take_progress());
  backlog_.note_flushed();
  has_checker_ = destination_->is_open();
  if (destination_->unsent_bytes() == 0) journal_.note_flushed();
  if (phase_ == Phase::finishing && !has_checker_) phase_ = Phase::finished;
  schedule_.end_step(moved);
}

void Recorder::tidy(Lock& lock, const std::function<void()>& work) {
  if (!thread_may_call_driver_) return;
  thread_is_in_driver_ = true;
  lock.unlock();
  quietly(work);
  lock.lock();
  thread_is_in_driver_ = false;
  schedule_.wake_waiters();
}

// What we keep for reuse holds the application's objects alive, so it goes when work pauses.
void Recorder::sleep_until_needed(Lock& lock) {
  const auto is_needed = [&] { return has_work(); };
  if (schedule_.sleep(lock, kIdleAfter, is_needed)) return;
  tidy(lock, [&] {
    forwarder_.drop_recent_snapshots();
    collector_.let_go();
    look_at_next_launches();
    memory_.release_idle_staging();
    release_holds_of_failed_launches();
  });
  if (settings_.mode == Mode::field && schedule_.sleep(lock, kFieldIdleAfter, is_needed)) return;
  tidy(lock, [&] {
    look_at_next_launches();
    memory_.release_idle();
  });
  schedule_.sleep(lock, kForever, is_needed);
}

std::mutex& Recorder::lock_for(cl_command_queue queue) {
  return queue_locks_[reinterpret_cast<uintptr_t>(queue) / 16 % 251 % queue_locks_.size()];
}

void Recorder::count_skipped(Skip reason) {
  skip_notes().add("", reason, ledger().launches++);
  ledger().skip(reason);
}

void Recorder::wait_for_room(Lock& lock, uint64_t bytes, uint64_t limit) {
  const auto fits = [&] { return backlog_.fits(bytes, limit); };
  // One large launch comes off the device while the one before it is checked.
  const auto is_comfortable = [&] {
    return fits() && backlog_.launches() < kComfortableLaunches &&
           (backlog_.heavy_launches() < kLargeLaunchesAtOnce ||
            backlog_.fits(bytes, kComfortableBacklog));
  };
  while (!is_comfortable()) {
    if (backlog_.any_at_checker())
      schedule_.wait(lock, kForever,
                     [&] { return !backlog_.any_at_checker() || is_comfortable(); });
    else if (!may_wait_for_device() ||
             !schedule_.wait(lock, fits() ? kBriefly / 20 : settings_.timeout,
                             [&] { return backlog_.any_at_checker() || is_comfortable(); }))
      return;
  }
}

bool Recorder::reserve(uint64_t bytes, const KernelHistory& kernel) {
  // Few enough that a new kernel is soon at the front.
  constexpr size_t kMostSamples = 8;
  Lock lock(mutex_);
  // An eighth of the limit is for snapshots that are kept for reuse.
  const uint64_t limit = settings_.memory_limit - settings_.memory_limit / 8;
  if (settings_.mode == Mode::field) {
    if (!kernel.has_been_recorded())
      yield_until_ = backlog_.fits(bytes, limit) ? Clock::time_point() : from_now(kBriefly);
    else if ((backlog_.launches() >= kMostSamples && !kernel.is_in_series()) ||
             Clock::now() < yield_until_)
      return false;
  } else if (!is_in_callback()) {
    // Our thread may need the driver thread that a callback runs on.
    wait_for_room(lock, bytes, limit);
  }
  if (!backlog_.fits(bytes, limit)) return false;
  backlog_.reserve(bytes);
  return true;
}

void Recorder::submit(const std::shared_ptr<Recording>& recording) {
  const Lock lock(mutex_);
  backlog_.submit(recording);
  thread_may_call_driver_ = true;
  schedule_.wake_if_asleep();
}

void Recorder::await_announcement(const Recording& recording) {
  constexpr double kSlowestBytesPerSecond = 100e6;
  const Seconds patience =
      kBriefly + Seconds(static_cast<double>(recording.reserved_bytes) / kSlowestBytesPerSecond);
  Lock lock(mutex_);
  const Clock::time_point deadline = from_now(patience);
  schedule_.wait(lock, patience, [&] { return recording.announced || Clock::now() > deadline; });
}

void Recorder::post(JournalEntry entry) {
  const Lock lock(mutex_);
  if (!has_checker_) return;
  journal_.add(std::move(entry));
  ++ledger().unread_entries;
  schedule_.wake_if_asleep();
}

bool Recorder::is_journal_behind() const {
  constexpr int64_t kMostUnread = 8192;
  return ledger_.unread_entries > kMostUnread && has_checker_;
}

void Recorder::await_journal(bool is_urgent) {
  constexpr uint64_t kLooks = 2;
  if ((!is_urgent && !is_journal_behind()) || is_in_callback()) return;
  Lock lock(mutex_);
  if (is_urgent) {
    journal_.hurry();
    schedule_.wait_for_steps(lock, kLooks, kBriefly,
                             [&] { return journal_.is_sent() || !has_checker_; });
  }
  while (is_journal_behind() && phase_ == Phase::running)
    schedule_.wait(lock, kBriefly, [&] { return !is_journal_behind(); });
}

void Recorder::hand_over_finished() {
  constexpr int kOnePartIn = 20;
  constexpr auto kCredit = std::chrono::seconds(2);
  // More than one, because a driver may mark earlier commands complete a moment later.
  constexpr uint64_t kLooks = 8;
  if (settings_.mode == Mode::field || is_in_callback()) return;
  Lock lock(mutex_);
  const Clock::time_point start = Clock::now();
  const auto is_done = [&] { return backlog_.is_handed_over() && !journal_.may_show_fault(); };
  if (is_done() || !thread_may_call_driver_ || phase_ == Phase::finished || start < next_hand_over_)
    return;
  journal_.hurry();
  collector_.take_over();
  // Nothing but this process can save a capture, and a step may take as long as the disk does.
  if (settings_.mode == Mode::capture)
    return schedule_.wait_for_steps(lock, kLooks, settings_.timeout, is_done);
  schedule_.wait_for_steps(lock, kLooks, kBriefly, is_done);
  next_hand_over_ =
      std::max(next_hand_over_, start - kCredit) + kOnePartIn * (Clock::now() - start);
}

void Recorder::wait_for_device(Lock& lock, Seconds patience) {
  if (thread_may_call_driver_)
    schedule_.wait(lock, patience, [&] { return !backlog_.any_on_device(); });
}

void Recorder::await_snapshots_of(const SharedMemory& memory) {
  if (is_in_callback()) return;
  Lock lock(mutex_);
  if (thread_may_call_driver_)
    schedule_.wait(lock, kDevicePatience,
                   [&] { return memory.use_count() == 1 || !backlog_.any_on_device(); });
}

bool Recorder::give_back_memory() {
  Lock lock(mutex_);
  const bool was_busy = backlog_.any_on_device();
  if (may_wait_for_device()) wait_for_device(lock, kDevicePatience);
  lock.unlock();
  release_holds_of_failed_launches();
  return memory_.release_idle() || was_busy;
}

void Recorder::drain() {
  Lock lock(mutex_);
  if (!thread_may_call_driver_ || phase_ == Phase::finished) return;
  const bool patient = may_wait_for_device() && settings_.mode != Mode::field;
  wait_for_device(lock, patient ? kDevicePatience : kBriefly / 4);
  thread_may_call_driver_ = false;
  schedule_.wait(lock, kDevicePatience, [&] { return !thread_is_in_driver_; });
}

void Recorder::finish() {
  drain();
  Lock lock(mutex_);
  if (phase_ == Phase::running) phase_ = Phase::finishing;
  // A field run leaves the checker to finish alone, at once if only a routine sample is left.
  const bool is_routine = ledger().matched > 0 && !settings_.exitcode;
  const Seconds in_the_field = is_routine ? kBriefly / 100 : kBriefly;
  const bool is_field = settings_.mode == Mode::field;
  schedule_.wait(lock, is_field ? in_the_field : kForever,
                 [&] { return phase_ == Phase::finished || (is_field && ledger().summarized); });
  if (!has_checker_ && !ledger().summarized)
    print_message(cat("summary: ", counted(ledger().launches, "launch"), ", of which ",
                      ledger().matched + ledger().diverged,
                      " were checked; the checker is not running, so no more is known"));
}

void Recorder::finish_alone() {
  const Lock lock(mutex_, std::try_to_lock);
  // If the thread ended in the middle of a step, the results stay as it last wrote them.
  if (!lock || !schedule_.is_between_steps()) return;
  destination_->post(skip_notes().take());
  forwarder_.say_goodbye();
}

void Recorder::abandon() const {
  destination_->abandon();
  memory_.abandon();
}

}  // namespace clshadow
