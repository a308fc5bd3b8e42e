#pragma once

#include <deque>
#include <memory>
#include <span>

#include "layer/snapshot/snapshot.h"

namespace clshadow {

// Keeps the newest snapshots alive, because the memory after one launch is often the memory before
// the next. For one thread.
class RecentSnapshots {
 public:
  explicit RecentSnapshots(uint64_t limit) : limit_(limit) {}

  // Those of the latest launch stay, whatever their size.
  void keep(std::span<const std::shared_ptr<Snapshot>> of_one_launch);
  void clear();

 private:
  const uint64_t limit_;
  std::deque<std::shared_ptr<Snapshot>> kept_;
  uint64_t bytes_ = 0;
};

}  // namespace clshadow
