#pragma once

#include <map>

#include "shadow/check/agreements.h"
#include "shadow/check/batches.h"
#include "shadow/check/kernel_record.h"

namespace clshadow {

// What is known of a launch before it is checked.
struct Foresight {
  // Empty unless it has been worked out.
  ResultKey key;
  // The shadow has given the primary's result bit for bit.
  bool has_agreed = false;
  // For a large launch that has agreed, about how long it takes in its own groups.
  std::optional<Seconds> shadow_time;
};

// Sends the shadow those launches that are likely to match before the checker comes to them, so
// that neither waits for the other. Any other result is left for a replay at the launch's turn.
class LookAhead {
 public:
  struct Coming {
    const Capture* capture;
    // Null before the kernel's first check.
    std::shared_ptr<KernelRecord> kernel;
  };

  LookAhead(Drivers& drivers, const Settings& settings, const Agreements& agreed)
      : settings_(settings), agreed_(agreed), batches_(drivers, settings.timeout / 10) {}

  // Call once the shadow has run the launch in its own groups.
  static void note_replay(const Subject& subject, const DriverSpec& shadow, KernelRecord& kernel);
  // Each must go through `take`, in order.
  void add(const std::vector<Coming>& launches);
  // Waits for the shadow, if it has the launch.
  Foresight take(const Capture& capture);
  // Whether no large launch could go ahead before those that have been added are checked.
  [[nodiscard]] bool is_held_up() const { return last_held_back_ != nullptr; }
  // How long it is worth waiting for another launch to add.
  [[nodiscard]] Seconds time_to_spare() const { return batches_.time_until_idle(); }

 private:
  struct Entry {
    ResultKey key;
    // In `batches_`, or 0.
    uint64_t job = 0;
    // Of a large launch.
    std::shared_ptr<KernelRecord> kernel;
  };

  void add_small(const Capture& capture, KernelRecord& kernel);
  bool add_large(const Capture& capture, const std::shared_ptr<KernelRecord>& kernel);

  const Settings& settings_;
  const Agreements& agreed_;
  Batches batches_;
  std::map<const Capture*, Entry> entries_;
  // A large launch that awaits its replay. No later one may pass it, since the shadow keeps the
  // memory that each leaves for the next.
  const Capture* last_held_back_ = nullptr;
};

}  // namespace clshadow
