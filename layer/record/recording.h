#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "layer/snapshot/snapshot.h"
#include "shadow/capture/channel.h"
#include "shadow/capture/ledger.h"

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

  // And these before it sets `enqueued`. A launch that the driver refused has no kernel event.
  SharedEvent kernel;
  std::vector<std::shared_ptr<Snapshot>> after;
  bool contended = false;
  std::optional<Skip> skipped;
  Seconds application_time{};
  std::atomic<bool> enqueued = false;

  // The recorder's thread owns the rest.
  enum class Stage : uint8_t { waiting, begun, sent, dropped };
  Stage stage = Stage::waiting;
  Seconds draining_time{};
  // The checker has the memory before, or never will.
  std::atomic<bool> announced = false;

  // Posts whatever has become ready. With no channel, it only waits for the device.
  void advance(Channel* channel, Ledger& ledger);
  // An estimate of the time that all this took from the application.
  [[nodiscard]] Seconds cost(Seconds shadow_time) const;
  [[nodiscard]] bool is_off_device() const { return stage >= Stage::sent; }

 private:
  void begin(Channel& channel);
  void end(Channel* channel, Ledger& ledger, cl_int kernel_status, bool copied);
};

}  // namespace clshadow
