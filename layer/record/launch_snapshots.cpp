#include "layer/record/launch_snapshots.h"

#include <algorithm>
#include <bit>

#include "layer/objects/waiting.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"

namespace clshadow {
namespace {

constexpr size_t kLargestBundle = size_t{64} << 20;

// A callback may run on a thread that holds the lock, or that the holder is waiting for.
std::unique_lock<std::mutex> lock_unless_in_callback(std::mutex& mutex) {
  return is_in_callback() ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
}

}  // namespace

LaunchSnapshots::LaunchSnapshots(Recorder& recorder, std::shared_ptr<Recording> recording,
                                 std::vector<Region> regions, const Settings& settings)
    : recorder_(recorder),
      recording_(std::move(recording)),
      regions_(std::move(regions)),
      is_sampled_(settings.mode == Mode::field),
      queue_lock_(lock_unless_in_callback(recorder.lock_for(recording_->queue.handle))),
      writes_(regions_, recording_->queue) {}

// A failure must reach the event that the application gets. An in-order queue need not pass one on
// except through a wait list, and rusticl 24 passes on only those from outside the queue.
std::vector<cl_event> LaunchSnapshots::waits_behind_last(
    std::span<const cl_event> wait_list) const {
  std::vector<cl_event> waits(wait_list.begin(), wait_list.end());
  if (last_ && !is_unobserved_) waits.push_back(last_->get());
  return waits;
}

void LaunchSnapshots::choose_bundle() {
  constexpr size_t kSides = 32;
  const QueueFacts& queue = recording_->queue;
  if (!is_sampled_ || queue.primary->is_cpu || !queue.in_order || regions_.empty() ||
      !recording_->history->is_frequent() || !may_wait_for_device())
    return;
  for (const Region& region : regions_) {
    if (region.image || region.source.pointer) return;
    extent_ += Bundle::extent_of(region.source.size);
  }
  // A lone sample holds a whole bundle, and as many as eight may be waiting.
  const Settings& settings = recorder_.memory().settings();
  const auto largest = std::bit_floor(
      std::min<uint64_t>({kLargestBundle, settings.memory_limit / 16, settings.pinned_limit / 4}));
  if (4 * extent_ > largest) return;
  bundle_ = recorder_.memory().bundle_for(
      queue, 2 * extent_, std::min<uint64_t>(std::bit_ceil(kSides * extent_), largest));
}

std::shared_ptr<Snapshot> LaunchSnapshots::take_snapshot(const Region& region,
                                                         std::span<const cl_event> wait_list,
                                                         bool is_undisturbed) {
  auto snapshot = std::make_shared<Snapshot>(region, recorder_.memory());
  snapshot->launch = recording_->launch.number;
  const std::vector<cl_event> waits = waits_behind_last(wait_list);
  const SnapshotPlace place{recording_->queue, waits, is_undisturbed};
  SharedEvent event =
      bundle_ ? snapshot->enqueue_into(bundle_, region, place, !is_unobserved_) : nullptr;
  if (!event) {
    bundle_ = nullptr;
    event = snapshot->enqueue(region, place);
  }
  if (!event) return nullptr;
  last_ = std::move(event);
  return snapshot;
}

void LaunchSnapshots::take_snapshots(std::span<const cl_event> wait_list, bool is_before) {
  auto& snapshots = is_before ? recording_->before : recording_->after;
  const uint64_t number = recording_->launch.number;
  snapshots.reserve(regions_.size());
  for (const Region& region : regions_) {
    Storage& storage = *region.storage;
    // A launch that may yet be cancelled needs a snapshot of its own, whose failure shows that.
    const bool may_be_cancelled = !last_ && !wait_list.empty() && !may_wait_for_device();
    if (is_before && !may_be_cancelled && writes_.is_alone_on(storage)) {
      const auto known = storage.recall(writes_.version_before(storage));
      // Any launch that field mode has passed over since may have written to it.
      if (known && known->source() == region.source &&
          (!is_sampled_ || (known->launch + 1 == number && !launchers().are_several()))) {
        snapshots.push_back(known);
        continue;
      }
    }
    const auto snapshot = take_snapshot(region, wait_list, writes_.is_alone_on(storage));
    if (!snapshot) return;
    snapshots.push_back(snapshot);
    if (!is_before) storage.remember(snapshot, writes_.version_after(storage));
  }
}

cl_event LaunchSnapshots::enqueue_before(std::span<const cl_event> wait_list,
                                         bool wants_event) noexcept {
  Recording& recording = *recording_;
  is_unobserved_ = !wants_event && wait_list.empty() && recording.queue.in_order;
  quietly([&] {
    choose_bundle();
    take_snapshots(wait_list, true);
  });
  quietly([&] { recorder_.submit(recording_); });
  const uint64_t earlier = recording.history->count_recorded();
  if (earlier < kCarefulLaunches || std::has_single_bit(earlier)) drain_before_driver_exits();
  const bool careful = earlier < kCarefulLaunches && !is_sampled_ && may_wait_for_device() &&
                       recording.before.size() == regions_.size();
  if (careful || !wait_list.empty()) flush_with_dependencies(recording.queue.handle, wait_list);
  if (careful) recorder_.await_announcement(recording);
  return last_ && !recording.queue.in_order ? last_->get() : nullptr;
}

// On a GPU an event is a fifth of what a small launch costs. A kernel that fails there takes its
// context down, so the read right behind it shows the failure as well.
bool LaunchSnapshots::needs_event() const noexcept {
  const Recording& recording = *recording_;
  return !is_unobserved_ || (is_sampled_ && !bundle_) || regions_.empty() ||
         recording.before.size() != regions_.size() || !may_wait_for_device() ||
         !std::ranges::all_of(recording.before, &Snapshot::is_quick_to_poll);
}

cl_event LaunchSnapshots::enqueue_after(cl_int status, cl_event kernel,
                                        std::span<const cl_event> wait_list,
                                        bool wants_event) noexcept {
  Recording& recording = *recording_;
  cl_event for_application = nullptr;
  recording.was_accepted = status == CL_SUCCESS;
  if (recording.was_accepted) {
    if (kernel) {
      *kernel_ = EventHandle(kernel);
      last_ = recording.kernel = kernel_;
    }
    if (recording.before.size() == regions_.size())
      quietly([&] { take_snapshots(wait_list, false); });
    if (recording.after.size() != regions_.size()) recording.skipped = Skip::snapshot_failed;
    if (wants_event) for_application = stand_in_for(kernel_, last_);
    recording.contended = !std::ranges::all_of(
        regions_, [&](const Region& region) { return writes_.is_alone_on(*region.storage); });
  }
  is_quick_to_collect_ = !recording.queue.primary->is_cpu && recording.is_quick_to_collect();
  // A flush that is put off may fall to our thread. Field mode keeps that thread away from the
  // application's queue, for the reason that `Bundle` gives.
  recording.needs_flush = is_quick_to_collect_ && !is_sampled_;
  if (!recording.needs_flush) driver.clFlush(recording.queue.handle);
  recording.is_bundled = bundle_ != nullptr;
  recording.application_time = since(start_);
  if (is_quick_to_collect_ && bundle_)
    recording.history->extend_series(bundle_->has_room(recording.queue.handle, 2 * extent_));
  recording.enqueued = true;
  return for_application;
}

void LaunchSnapshots::take_from(const std::vector<Region>& copies,
                                std::vector<std::shared_ptr<Snapshot>>& into) {
  into.reserve(copies.size());
  for (const Region& region : copies) {
    const auto snapshot = take_snapshot(region, {}, true);
    if (!snapshot) return;
    into.push_back(snapshot);
  }
}

SharedEvent LaunchSnapshots::enqueue_from_copies(cl_event event,
                                                 const std::vector<Region>& after) noexcept {
  Recording& recording = *recording_;
  driver.clRetainEvent(event);
  *kernel_ = EventHandle(event);
  last_ = recording.kernel = kernel_;
  quietly([&] {
    take_from(regions_, recording.before);
    take_from(after, recording.after);
  });
  if (recording.after.size() != after.size()) recording.skipped = Skip::snapshot_failed;
  recording.was_accepted = recording.enqueued = true;
  if (recording.history->count_recorded() < kCarefulLaunches) drain_before_driver_exits();
  quietly([&] { recorder_.submit(recording_); });
  driver.clFlush(recording.queue.handle);
  return last_;
}

}  // namespace clshadow
