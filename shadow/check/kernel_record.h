#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "shadow/check/launch_keys.h"
#include "shadow/check/row_groups.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// What the checker has learnt of one kernel of one program.
class KernelRecord {
 public:
  KernelRecord(std::shared_ptr<KernelModel> kernel, Reference reference)
      : model(std::move(kernel)), reference_(std::move(reference)) {}

  // Diagnosis may find a better one than the first.
  Reference reference() {
    const std::lock_guard lock(mutex_);
    return reference_;
  }
  SharedProgram program() {
    const std::lock_guard lock(mutex_);
    return reference_.program;
  }
  void prefer(Reference reference) {
    const std::lock_guard lock(mutex_);
    reference_ = std::move(reference);
  }

  const std::shared_ptr<KernelModel> model;
  std::atomic<bool> has_finding = false;

  // The rest is for the checking thread alone. The first three are by `shape_key`.
  std::map<std::string, std::optional<Triple>> probed_local_sizes;
  std::set<std::string> too_slow;
  std::set<std::string> needs_slices;
  // By `audit_key`: how many such launches there have been.
  std::map<std::string, uint64_t> audits;
  RowGroups rows;
  // Set if its last replay matched bit for bit, and was short enough for the pause after it to
  // count.
  std::optional<Range> range_to_send_ahead;
  // The time of that replay, and of the last one ahead of its turn, which may have been in rows.
  Seconds time_as_given{};
  Seconds time_ahead{};
  // A large launch that was sent ahead did not match, and was replayed again.
  bool has_failed_ahead = false;
  bool tried_unfused = false;
  bool tried_other_version = false;
  bool has_gone_wrong = false;
  // The engine has shown a fault where the driver agreed with itself.
  bool is_refuted = false;
  bool has_made_non_finite = false;
  uint64_t non_finite_launches = 0;
  uint64_t checks = 0;
  // The engine could not give an independent result, or not in time.
  bool defeats_engine = false;
  Seconds last_check_time{0.01};
  // Where field mode's next slice starts, and how many groups it may hold.
  uint64_t slice_cursor = 0;
  uint64_t slice_groups = 0;
  uint64_t slices = 0;
  bool sliceable = true;
  // Even the smallest took too long.
  bool defeats_slices = false;

 private:
  std::mutex mutex_;
  Reference reference_;
};

}  // namespace clshadow
