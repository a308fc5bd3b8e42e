#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "layer/record/recorder.h"
#include "layer/snapshot/write_scope.h"

namespace clshadow {

// The snapshots on either side of one launch, enqueued by the application's thread.
class LaunchSnapshots {
 public:
  // Takes over a reservation that is in `recording`.
  LaunchSnapshots(Recorder& recorder, std::shared_ptr<Recording> recording,
                  std::vector<Region> regions, const Settings& settings);

  // Returns the event that the kernel must wait for, if any.
  cl_event enqueue_before(std::span<const cl_event> wait_list, bool wants_event) noexcept;
  // Whether the kernel needs an event.
  [[nodiscard]] bool needs_event() const noexcept;
  // Takes the driver's answer, and the kernel's event if it has one. Returns an event for the
  // application.
  cl_event enqueue_after(cl_int status, cl_event kernel, std::span<const cl_event> wait_list,
                         bool wants_event) noexcept;
  // In place of those three, for a launch that is over once `event` is, and that has left copies of
  // its memory before it in the regions and after it in these. Returns the last snapshot's event.
  SharedEvent enqueue_from_copies(cl_event event, const std::vector<Region>& after) noexcept;

  // The recording, if the application's thread may collect it. The collector must then have it,
  // since its queue may not have been flushed. Call after `enqueue_after`.
  [[nodiscard]] std::shared_ptr<Recording> to_collect() const {
    return is_quick_to_collect_ ? recording_ : nullptr;
  }
  // Known once `enqueue_before` has been called.
  [[nodiscard]] uint64_t ticket() const { return recording_->ticket; }

 private:
  [[nodiscard]] std::vector<cl_event> waits_behind_last(std::span<const cl_event> wait_list) const;
  void choose_bundle();
  // Null if it could not be enqueued.
  std::shared_ptr<Snapshot> take_snapshot(const Region& region, std::span<const cl_event> wait_list,
                                          bool is_undisturbed);
  void take_snapshots(std::span<const cl_event> wait_list, bool is_before);
  void take_from(const std::vector<Region>& copies, std::vector<std::shared_ptr<Snapshot>>& into);

  Recorder& recorder_;
  const std::shared_ptr<Recording> recording_;
  const std::vector<Region> regions_;
  const bool is_sampled_;
  const Clock::time_point start_ = Clock::now();
  std::unique_lock<std::mutex> queue_lock_;
  WriteScope writes_;
  const std::shared_ptr<EventHandle> kernel_ = std::make_shared<EventHandle>();
  SharedEvent last_;
  // Where the snapshots go if the launch is one of a series, and what they take there on one side.
  std::shared_ptr<Bundle> bundle_;
  size_t extent_ = 0;
  // No event of the launch goes to the application, and the queue alone keeps the order.
  bool is_unobserved_ = false;
  bool is_quick_to_collect_ = false;
};

}  // namespace clshadow
