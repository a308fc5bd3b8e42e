// The recorder as the application's threads see it.

#include "layer/recorder.h"

#include <csignal>
#include <thread>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr size_t kMostReservations = 4096;
// Running further ahead of the checker gains nothing, and fresh pages are slow.
constexpr uint64_t kComfortableBacklog = uint64_t{96} << 20;
constexpr Seconds kBriefly{1};
// How long queued work may show no progress before we stop waiting for it.
constexpr Seconds kDevicePatience{10};
constexpr Seconds kForever{1e8};

}  // namespace

Recorder::Recorder(const Settings& settings)
    : settings_(settings),
      arena_(settings.memory_limit),
      staging_(settings.mode == Mode::field ? Reading::unobtrusively : Reading::quickly) {
  // The application's signals are not for our thread.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  has_checker_ = link_.channel() != nullptr;
  if (!has_checker_ || !quietly([&] { std::thread([this] { run(); }).detach(); })) {
    link_.close();
    has_checker_ = false;
    finished_ = true;
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

std::mutex& Recorder::lock_for(cl_command_queue queue) {
  return queue_locks_[reinterpret_cast<uintptr_t>(queue) / 16 % 251 % queue_locks_.size()];
}

void Recorder::count_skipped(Skip reason) {
  ++ledger().launches;
  ledger().skip(reason);
}

// False if the recorder's thread got nothing done for as long as `patience`.
template <class Condition>
bool Recorder::wait(Lock& lock, Seconds patience, Condition done) {
  while (!done()) {
    const uint64_t seen = steps_with_progress_;
    hurry_ = true;
    work_arrived_.notify_one();
    if (!progressed_.wait_until(lock, from_now(patience),
                                [&] { return done() || steps_with_progress_ != seen; }))
      return false;
  }
  return true;
}

bool Recorder::reserve(uint64_t bytes) {
  Lock lock(mutex_);
  const auto fits = [&](uint64_t limit) {
    return reservations_ == 0 ||
           (reserved_bytes_ + bytes <= limit && reservations_ < kMostReservations);
  };
  // An eighth of the limit is for snapshots that are kept for reuse.
  const uint64_t limit = settings_.memory_limit - settings_.memory_limit / 8;
  const uint64_t comfortable = std::min(limit, std::max(kComfortableBacklog, 3 * bytes));
  // Our thread may need the driver thread that a callback runs on.
  while (settings_.mode != Mode::field && !is_in_callback() && !fits(comfortable)) {
    if (at_checker_ > 0)
      wait(lock, kForever, [&] { return at_checker_ == 0 || fits(comfortable); });
    else if (fits(limit) || !may_wait_for_device() ||
             !wait(lock, settings_.timeout, [&] { return at_checker_ > 0 || fits(limit); }))
      break;
  }
  if (!fits(limit)) return false;
  reserved_bytes_ += bytes;
  ++reservations_;
  return true;
}

void Recorder::submit(const std::shared_ptr<Recording>& recording) {
  const Lock lock(mutex_);
  recording->ticket = next_ticket_++;
  inbox_.push_back(recording);
  ++on_device_;
  device_off_limits_ = false;
  if (asleep_) work_arrived_.notify_one();
}

void Recorder::await_announcement(const Recording& recording) {
  Lock lock(mutex_);
  const Clock::time_point deadline = from_now(kBriefly);
  wait(lock, kBriefly, [&] { return recording.announced || Clock::now() > deadline; });
}

void Recorder::hand_over_finished() {
  constexpr int kOnePartIn = 20;
  constexpr auto kCredit = std::chrono::seconds(2);
  if (settings_.mode == Mode::field || is_in_callback()) return;
  Lock lock(mutex_);
  const Clock::time_point start = Clock::now();
  if (handed_over_ == next_ticket_ || device_off_limits_ || finished_ || start < next_hand_over_)
    return;
  // More than one look, because a driver may mark earlier commands complete a moment later.
  const uint64_t step = steps_begun_ + 8;
  hurry_ = true;
  work_arrived_.notify_one();
  progressed_.wait_until(lock, from_now(kBriefly),
                         [&] { return steps_ended_ >= step || handed_over_ == next_ticket_; });
  next_hand_over_ =
      std::max(next_hand_over_, start - kCredit) + kOnePartIn * (Clock::now() - start);
}

void Recorder::wait_for_device(Lock& lock, Seconds patience) {
  if (!device_off_limits_) wait(lock, patience, [&] { return on_device_ == 0; });
}

bool Recorder::give_back_memory() {
  Lock lock(mutex_);
  const bool was_busy = on_device_ > 0;
  if (may_wait_for_device()) wait_for_device(lock, kDevicePatience);
  lock.unlock();
  arena_.release_idle();
  return staging_.release_idle() || was_busy;
}

void Recorder::drain() {
  Lock lock(mutex_);
  if (device_off_limits_ || finished_) return;
  const bool patient = may_wait_for_device() && settings_.mode != Mode::field;
  wait_for_device(lock, patient ? kDevicePatience : kBriefly / 4);
  device_off_limits_ = true;
  wait(lock, kDevicePatience, [&] { return !in_driver_; });
}

bool Recorder::finish() {
  drain();
  Lock lock(mutex_);
  finishing_ = true;
  // A field run leaves the checker to finish alone, at once if only a routine sample is left.
  const bool is_routine = ledger().matched > 0 && !settings_.exitcode;
  wait(lock,
       settings_.mode != Mode::field ? kForever
       : is_routine                  ? kBriefly / 20
                                     : kBriefly,
       [&] { return finished_; });
  if (!has_checker_ && !ledger().summarized)
    say(cat("summary: ", counted(ledger().launches, "launch"), ", of which ",
            ledger().matched + ledger().diverged,
            " were checked: there was no checker for the rest"));
  return ledger().findings > 0;
}

void Recorder::abandon() const {
  link_.abandon();
  arena_.abandon();
}

}  // namespace clshadow
