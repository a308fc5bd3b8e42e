#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "layer/record/destination.h"
#include "layer/record/sampling.h"
#include "layer/snapshot/snapshot.h"

namespace clshadow {

// One launch on its way from the application's queue to the checker.
struct Recording {
  // The application's thread fills these before it submits the recording.
  uint64_t ticket = 0;
  Launch launch;
  SharedCall call;
  QueueFacts queue;
  uint64_t reserved_bytes = 0;
  std::shared_ptr<KernelHistory> history;
  std::vector<std::shared_ptr<Snapshot>> before;
  std::vector<std::shared_ptr<Storage>> storages;

  // And these before it sets `enqueued`.
  bool was_accepted = false;
  // If there is none, the snapshots after the launch show how it went.
  SharedEvent kernel;
  std::vector<std::shared_ptr<Snapshot>> after;
  bool contended = false;
  bool is_bundled = false;
  // The flush of its queue is left to the collector.
  bool needs_flush = false;
  std::optional<Skip> skipped;
  Seconds application_time{};
  std::atomic<bool> enqueued = false;
  std::atomic<bool> is_left_to_application = false;

  // The recorder's thread owns the rest.
  enum class Stage : uint8_t { waiting, begun, sent, dropped };
  Stage stage = Stage::waiting;
  Seconds draining_time{};
  bool counts_as_light = false;
  // The checker has the memory before, or never will.
  std::atomic<bool> announced = false;

  // Asks the driver how far the launch has come, and lets go of its events once it has ended. True
  // from then on. The collector's lock is held.
  bool collect();
  [[nodiscard]] bool is_collected() const { return is_collected_; }
  // Whether `collect` can never wait for the device.
  [[nodiscard]] bool is_quick_to_collect() const;
  // Posts whatever has been collected.
  void advance(Destination& to);
  // An estimate of the time that all this took from the application.
  [[nodiscard]] SampleCost cost(Seconds shadow_time) const;
  // Whether its snapshots have brought next to no memory to the host that was not there already.
  [[nodiscard]] bool is_light() const;
  [[nodiscard]] bool is_small() const { return reserved_bytes <= 16 << 10; }
  [[nodiscard]] bool is_off_device() const { return stage >= Stage::sent; }

 private:
  void begin(Destination& to);
  void end(Destination& to);

  std::atomic<Snapshot::State> state_before_ = Snapshot::State::pending;
  Snapshot::State state_after_ = Snapshot::State::pending;
  cl_int kernel_status_ = CL_COMPLETE;
  std::atomic<bool> is_collected_ = false;
};

}  // namespace clshadow
