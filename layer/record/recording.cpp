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

void Recording::begin(Channel& channel) {
  LaunchBegun message{ticket, launch, call};
  for (size_t i = 0; i < before.size(); ++i)
    message.launch.allocations[i].before = before[i]->blob();
  channel.post(message);
  stage = Stage::begun;
}

void Recording::end(Channel* channel, Ledger& ledger, cl_int kernel_status, bool copied) {
  const bool begun = stage == Stage::begun && channel;
  std::optional<Skip> reason = skipped;
  if (!reason && kernel_status < 0 &&
      (!begun || kernel_status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
    reason = Skip::cancelled;
  if (!reason && !channel) reason = Skip::checker_lost;
  if (!reason && (!begun || (kernel_status == CL_COMPLETE && !copied)))
    reason = Skip::snapshot_failed;
  if (kernel && reason) ledger.skip(*reason);

  LaunchEnded message{.ticket = ticket, .withdrawn = !kernel || reason};
  if (kernel_status < 0) {
    message.outcome = {.status = Outcome::Status::failed, .detail = status_name(kernel_status)};
  } else if (!message.withdrawn) {
    message.outcome.status = Outcome::Status::completed;
    for (const auto& snapshot : after) message.outcome.after.push_back(snapshot->blob());
    message.outcome.contended =
        contended || unseen_launches_may_interleave() ||
        std::ranges::any_of(storages, [](const auto& one) { return one->is_shared(); });
  }
  // The host checks wait for word of every launch.
  if (channel) channel->post(message);
  kernel = nullptr;
  stage = begun ? Stage::sent : Stage::dropped;
}

// The copies in the application's queue cannot be timed. A CPU device shares its cores with all our
// work, and its copies get a cautious rate.
Seconds Recording::cost(Seconds shadow_time) const {
  if (queue.primary->is_cpu)
    return application_time + Seconds(static_cast<double>(reserved_bytes) / 2e9) + draining_time +
           shadow_time;
  Seconds time = application_time;
  for (const auto* snapshots : {&before, &after})
    for (const auto& snapshot : *snapshots) time += snapshot->hidden_cost();
  return time;
}

void Recording::advance(Channel* channel, Ledger& ledger) {
  const Snapshot::State first = poll_all(before);
  if (first == Snapshot::State::pending) return;
  if (first == Snapshot::State::failed) announced = true;
  if (stage == Stage::waiting && channel && first == Snapshot::State::ready &&
      before.size() == launch.allocations.size())
    begin(*channel);
  if (!enqueued) return;
  const cl_int kernel_status = kernel ? execution_status(kernel->get()) : CL_COMPLETE;
  if (kernel_status > CL_COMPLETE) return;
  const Snapshot::State second = poll_all(after);
  if (second != Snapshot::State::pending)
    end(channel, ledger, kernel_status, second == Snapshot::State::ready);
}

}  // namespace clshadow
