#include "layer/record/forwarder.h"

#include <algorithm>

#include "layer/record/sampling.h"

namespace clshadow {
namespace {

constexpr size_t kMostUnsentBytes = size_t{8} << 20;
constexpr uint64_t kMostRecentBytes = uint64_t{32} << 20;

}  // namespace

Forwarder::Forwarder(const Settings& settings, Destination& destination, Collector& collector)
    : settings_(settings),
      destination_(destination),
      collector_(collector),
      recent_(std::min(settings.memory_limit / 8, kMostRecentBytes)) {}

void Forwarder::add(const Recordings& arrivals) {
  for (const auto& recording : arrivals) on_device_[recording->queue.handle].push_back(recording);
  // In case the application is killed, as a service usually is.
  if (!arrivals.empty() && since(last_counts_) > Seconds(1)) send_counts();
}

void Forwarder::send_counts() {
  last_counts_ = Clock::now();
  if (settings_.mode == Mode::field) destination_.post(launch_counts());
}

void Forwarder::say_goodbye() {
  if (said_goodbye_) return;
  send_counts();
  destination_.post(Goodbye{});
  said_goodbye_ = true;
}

bool Forwarder::poll_device() {
  bool moved = false;
  for (auto& [queue, recordings] : on_device_) {
    for (auto next = recordings.begin(); next != recordings.end();) {
      if (destination_.unsent_bytes() > kMostUnsentBytes) return moved;
      const std::shared_ptr<Recording> recording = *next;
      const Recording::Stage stage = recording->stage;
      const Clock::time_point start = Clock::now();
      collector_.collect_unless_left(*recording);
      recording->advance(destination_);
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
      leave_device(recording);
    }
  }
  std::erase_if(on_device_, [](const auto& entry) { return entry.second.empty(); });
  return moved;
}

void Forwarder::leave_device(const std::shared_ptr<Recording>& recording) {
  if (recording->was_accepted && recording->skipped)
    skip_notes_.add(recording->launch.kernel, *recording->skipped, recording->launch.number);
  if (settings_.mode != Mode::field) recent_.keep(recording->after);
  ++progress_.left_device;
  recording->counts_as_light = recording->is_light();
  if (recording->counts_as_light) ++progress_.found_light;
  if (recording->stage == Recording::Stage::sent)
    at_checker_.emplace(recording->ticket, recording);
  else
    retire(*recording, {});
}

bool Forwarder::talk_to_checker() {
  const Destination::Exchange exchange = destination_.exchange();
  if (exchange.is_flushed)
    for (const auto& recording : std::exchange(to_announce_, {})) recording->announced = true;
  for (const LaunchReleased& released : exchange.released) {
    const auto entry = at_checker_.extract(released.ticket);
    if (!entry) continue;
    if (released.needs_only_arguments) entry.mapped()->history->needs_only_arguments = true;
    retire(*entry.mapped(), Seconds(released.seconds_spent));
  }
  if (exchange.has_ended) start_over();
  return exchange.has_ended || !exchange.released.empty();
}

void Forwarder::start_over() {
  said_goodbye_ = false;
  for (const auto& [ticket, recording] : std::exchange(at_checker_, {})) retire(*recording, {});
  for (const auto& [queue, recordings] : on_device_)
    for (const auto& recording : recordings) recording->stage = Recording::Stage::waiting;
}

void Forwarder::retire(Recording& recording, Seconds shadow_time) {
  if (settings_.mode == Mode::field)
    recording.history->charge(recording.cost(shadow_time), settings_);
  if (!recording.is_small()) {
    recording.before.clear();
    recording.after.clear();
  }
  ++progress_.retired;
  if (recording.counts_as_light) ++progress_.retired_light;
  progress_.retired_bytes += recording.reserved_bytes;
}

}  // namespace clshadow
