// The recorder's own thread. It polls events: a callback never comes for a cancelled command.

#include <pthread.h>

#include <algorithm>

#include "layer/recorder.h"

namespace clshadow {
namespace {

constexpr Seconds kShortestPause{100e-6};
constexpr Seconds kLongestPause{5e-3};
constexpr Seconds kIdleAfter{0.5};
constexpr size_t kMostUnsentBytes = size_t{8} << 20;

}  // namespace

void Recorder::run() {
  pthread_setname_np(pthread_self(), "clshadow");
  // Releasing an event here can run the application's destructor callbacks.
  const CallbackScope never_waits;
  Clock::time_point last_progress = Clock::now();
  for (;;) {
    bool progress = false;
    quietly([&] { progress = step(); });
    if (progress) last_progress = Clock::now();

    Lock lock(mutex_);
    if (progress) ++steps_with_progress_;
    ++steps_ended_;
    if (on_device_ == 0) handed_over_ = next_ticket_;
    has_checker_ = link_.channel() != nullptr;
    finished_ = finishing_ && !has_checker_;
    in_driver_ = false;
    progressed_.notify_all();
    if (finished_) return;
    if (std::exchange(hurry_, false)) last_progress = Clock::now();

    const auto has_work = [&] { return reservations_ > 0 || finishing_; };
    if (has_work()) {
      // Pausing even after progress lets small launches travel in batches.
      const Seconds pause = std::clamp(since(last_progress) / 4, kShortestPause, kLongestPause);
      work_arrived_.wait_until(lock, from_now(pause));
      continue;
    }
    asleep_ = true;
    if (!work_arrived_.wait_until(lock, from_now(kIdleAfter), has_work)) {
      if (!device_off_limits_) {
        in_driver_ = true;
        lock.unlock();
        release_idle_memory();
        lock.lock();
        in_driver_ = false;
        progressed_.notify_all();
      }
      work_arrived_.wait(lock, has_work);
    }
    asleep_ = false;
    last_progress = Clock::now();
  }
}

bool Recorder::step() {
  Lock lock(mutex_);
  ++steps_begun_;
  const Recordings arrived = std::exchange(inbox_, {});
  const bool may_poll = !device_off_limits_;
  const bool is_last = finishing_ && !said_goodbye_;
  in_driver_ = may_poll;
  lock.unlock();

  for (const auto& recording : arrived) by_queue_[recording->queue.handle].push_back(recording);
  const bool moved = may_poll && poll_device();
  if (is_last && link_.channel()) {
    link_.channel()->post(Goodbye{});
    said_goodbye_ = true;
  }
  return talk_to_checker() || moved;
}

bool Recorder::poll_device() {
  Channel* channel = link_.channel();
  bool moved = false;
  for (auto& [queue, recordings] : by_queue_) {
    for (auto next = recordings.begin(); next != recordings.end();) {
      if (channel && channel->unsent_bytes() > kMostUnsentBytes) return moved;
      const std::shared_ptr<Recording> recording = *next;
      const Recording::Stage stage = recording->stage;
      const Clock::time_point start = Clock::now();
      recording->advance(channel, ledger());
      recording->draining_time += since(start);
      if (stage == Recording::Stage::waiting && recording->stage != stage)
        to_announce_.push_back(recording);
      if (!recording->is_off_device()) {
        if (recording->queue.in_order) break;
        ++next;
        continue;
      }
      moved = true;
      next = recordings.erase(next);
      keep_for_reuse(*recording);
      {
        const Lock lock(mutex_);
        --on_device_;
        ++at_checker_;
      }
      if (recording->stage == Recording::Stage::sent)
        sent_.emplace(recording->ticket, recording);
      else
        retire(recording, {});
    }
  }
  std::erase_if(by_queue_, [](const auto& entry) { return entry.second.empty(); });
  return moved;
}

bool Recorder::talk_to_checker() {
  Channel* channel = link_.channel();
  if (!channel) return false;
  bool moved = false;
  const Channel::Progress sending = channel->flush(from_now(kLongestPause));
  if (sending != Channel::Progress::timed_out) {
    for (const auto& recording : to_announce_) recording->announced = true;
    to_announce_.clear();
  }
  Channel::Progress receiving = Channel::Progress::done;
  while ((receiving = channel->receive(Clock::time_point())) == Channel::Progress::done) {
    const auto released = channel->take<LaunchReleased>();
    link_.note_progress();
    if (const auto entry = sent_.extract(released.ticket))
      retire(entry.mapped(), Seconds(released.seconds_spent));
    moved = true;
  }
  if (sending != Channel::Progress::closed && receiving != Channel::Progress::closed &&
      !link_.is_stalled())
    return moved;
  if (said_goodbye_ && ledger().summarized)
    link_.close();
  else
    replace_checker();
  return true;
}

void Recorder::replace_checker() {
  link_.restart();
  said_goodbye_ = false;
  for (const auto& [ticket, recording] : std::exchange(sent_, {})) retire(recording, {});
  for (const auto& [queue, recordings] : by_queue_)
    for (const auto& recording : recordings) recording->stage = Recording::Stage::waiting;
}

void Recorder::retire(const std::shared_ptr<Recording>& recording, Seconds shadow_time) {
  if (settings_.mode == Mode::field)
    recording->history->charge(recording->cost(shadow_time), shadow_time, settings_);
  recording->before.clear();
  recording->after.clear();
  const Lock lock(mutex_);
  --at_checker_;
  --reservations_;
  reserved_bytes_ -= recording->reserved_bytes;
}

// The memory after one launch is often the memory before the next.
void Recorder::keep_for_reuse(const Recording& recording) {
  constexpr size_t kMostKept = 64;
  if (settings_.mode == Mode::field) return;
  for (const auto& snapshot : recording.after) {
    reusable_.push_back(snapshot);
    reusable_bytes_ += snapshot->source().size;
  }
  const uint64_t limit = std::min(settings_.memory_limit / 8, uint64_t{32} << 20);
  while (reusable_.size() > recording.after.size() &&
         (reusable_bytes_ > limit || reusable_.size() > kMostKept)) {
    reusable_bytes_ -= reusable_.front()->source().size;
    reusable_.pop_front();
  }
}

void Recorder::release_idle_memory() {
  reusable_.clear();
  reusable_bytes_ = 0;
  arena_.release_idle();
  staging_.release_idle();
}

}  // namespace clshadow
