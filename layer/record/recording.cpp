#include "layer/record/recording.h"

#include <algorithm>

#include "shadow/capture/layer_protocol.h"
#include "shadow/opencl/describe.h"

namespace clshadow {
namespace {

// Pending while any is, since the device may still be writing to that one.
Snapshot::State poll_all(const std::vector<std::shared_ptr<Snapshot>>& snapshots) {
  auto all = Snapshot::State::ready;
  for (const auto& snapshot : snapshots) {
    const Snapshot::State one = snapshot->poll();
    if (one == Snapshot::State::pending) return one;
    if (one == Snapshot::State::failed) all = one;
  }
  return all;
}

}  // namespace

void Recording::begin(Destination& to) {
  LaunchBegun message{ticket, launch, call};
  for (size_t i = 0; i < before.size(); ++i)
    message.launch.allocations[i].before = before[i]->blob();
  to.post(std::move(message));
  stage = Stage::begun;
}

void Recording::end(Destination& to) {
  const cl_int kernel_status = kernel_status_;
  const bool copied = state_after_ == Snapshot::State::ready;
  const bool begun = stage == Stage::begun && to.is_open();
  std::optional<Skip>& reason = skipped;
  if (!reason && kernel_status < 0 &&
      (!begun || kernel_status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
    reason = Skip::cancelled;
  if (!reason && !to.is_open()) reason = Skip::checker_lost;
  if (!reason && (!begun || (kernel_status == CL_COMPLETE && !copied)))
    reason = Skip::snapshot_failed;
  if (was_accepted && reason) to.ledger().skip(*reason);

  LaunchEnded message{.ticket = ticket, .withdrawn = !was_accepted || reason};
  if (kernel_status < 0) {
    message.outcome = {.status = Outcome::Status::failed, .detail = status_name(kernel_status)};
  } else if (!message.withdrawn) {
    message.outcome.status = Outcome::Status::completed;
    for (const auto& snapshot : after) message.outcome.after.push_back(snapshot->blob());
    message.outcome.contended =
        contended || launchers().are_several() ||
        std::ranges::any_of(storages, [](const auto& one) { return one->is_shared(); });
  }
  // The host checks wait for word of every launch.
  to.post(std::move(message));
  stage = begun ? Stage::sent : Stage::dropped;
}

// The copies in the application's queue cannot be timed. A CPU device shares its cores with all our
// work, and its copies get a cautious rate.
SampleCost Recording::cost(Seconds shadow_time) const {
  if (queue.primary->is_cpu)
    return {application_time + Seconds(static_cast<double>(reserved_bytes) / 2e9) + draining_time +
                shadow_time,
            shadow_time};
  Seconds time = application_time;
  for (const auto* snapshots : {&before, &after})
    for (const auto& snapshot : *snapshots)
      if (snapshot->launch == launch.number) time += snapshot->hidden_cost();
  return {time, shadow_time, is_bundled};
}

bool Recording::is_light() const {
  constexpr uint64_t kOnePartIn = 64;
  if (is_small() || stage != Stage::sent || skipped || after.size() != before.size()) return false;
  uint64_t fresh = 0;
  for (size_t i = 0; i < before.size(); ++i) {
    const Blob earlier = before[i]->blob();
    if (before[i]->launch == launch.number) fresh += earlier.size();
    if (after[i]->blob().data() != earlier.data()) fresh += earlier.size();
  }
  return fresh * kOnePartIn < reserved_bytes;
}

bool Recording::is_quick_to_collect() const {
  return std::ranges::all_of(before, &Snapshot::is_quick_to_poll) &&
         std::ranges::all_of(after, &Snapshot::is_quick_to_poll);
}

bool Recording::collect() {
  if (is_collected_) return true;
  state_before_ = poll_all(before);
  if (state_before_ == Snapshot::State::pending || !enqueued) return false;
  if (kernel) kernel_status_ = execution_status(kernel->get());
  if (kernel_status_ > CL_COMPLETE) return false;
  state_after_ = poll_all(after);
  if (state_after_ == Snapshot::State::pending) return false;
  if (!kernel && !after.empty()) kernel_status_ = after[0]->command_status();
  kernel = nullptr;
  return is_collected_ = true;
}

void Recording::advance(Destination& to) {
  // Read first, so that the state before is at least as new.
  const bool has_ended = is_collected_;
  if (state_before_ == Snapshot::State::failed) announced = true;
  if (stage == Stage::waiting && to.is_open() && state_before_ == Snapshot::State::ready &&
      before.size() == launch.allocations.size())
    begin(to);
  if (has_ended) end(to);
}

}  // namespace clshadow
