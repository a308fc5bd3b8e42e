#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

#include "config/settings.h"
#include "layer/objects/queue_facts.h"
#include "layer/snapshot/arena.h"
#include "layer/snapshot/page_hasher.h"
#include "layer/snapshot/staging.h"

namespace clshadow {

// What every link of the process shares.
struct LinkResources {
  explicit LinkResources(const Settings& in_force)
      : settings(in_force), arena(in_force.memory_limit), pinned(in_force.pinned_limit) {}

  const Settings& settings;
  Arena arena;
  Quota pinned;
  // Of all snapshots that have been taken on GPUs.
  std::atomic<uint64_t> bytes_taken = 0;
  // Set once our kernel has failed on some device, which the user is then told.
  std::atomic<bool> distrusts_hashes = false;
  std::function<void(std::string)> complain;
};

// The ways off one device in one context. It keeps that context alive. For any thread.
class DeviceLink {
 public:
  DeviceLink(const QueueFacts& queue, LinkResources& resources);

  Staging& staging() { return staging_; }
  // Counts a snapshot, and says whether it pays to look for its changed pages first.
  bool is_worth_hashing(size_t size);
  // Memory that the device can fill while the application goes on; null if none is at hand.
  std::shared_ptr<char> pinned_slot(size_t size);
  // The same for more than a slot holds; it has no range if none is at hand.
  HostMemory pinned_range(size_t size);
  // Starts to read a buffer, without waiting, after the event if there is one. Null on failure.
  EventHandle fetch(const DeviceBytes& bytes, cl_event after, char* pinned);
  void flush_fetches() const { driver.clFlush(fetches_.get()); }

  struct Read {
    std::optional<HostMemory> memory;
    uint64_t round_trips = 0;
  };
  // Waits until the bytes are on the host, in memory of at least `room` bytes. Throws
  // std::bad_alloc.
  Read read(const DeviceBytes& bytes, bool by_hashes, size_t room = 0);
  // How long a copy on the device takes. Field mode measures that; the others do not need it.
  [[nodiscard]] Seconds copy_time(uint64_t bytes) const {
    return Seconds(static_cast<double>(bytes) / copy_rate_);
  }

 private:
  std::optional<HostMemory> read_by_hashes(const DeviceBytes& bytes);
  bool read_parts(const DeviceBytes& bytes, const ByteSet& parts, SharedRange& into);

  LinkResources& resources_;
  const std::shared_ptr<const Device> device_;
  Staging staging_;
  // Reads that wait for the application's queues have one of their own.
  const QueueHandle fetches_;
  std::once_flag slots_made_;
  std::optional<PinnedSlots> slots_;
  std::atomic<bool> has_slots_ = false;
  std::atomic<double> copy_rate_ = 1e11;

  // Guards the rest.
  std::mutex mutex_;
  DeviceReader reader_;
  std::optional<PageHasher> hasher_;
  uint64_t largest_timed_copy_ = 0;
};

}  // namespace clshadow
