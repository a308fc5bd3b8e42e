#include "layer/snapshot/recent_snapshots.h"

namespace clshadow {

void RecentSnapshots::keep(std::span<const std::shared_ptr<Snapshot>> of_one_launch) {
  constexpr size_t kMostKept = 64;
  for (const auto& snapshot : of_one_launch) {
    kept_.push_back(snapshot);
    bytes_ += snapshot->source().size;
  }
  while (kept_.size() > of_one_launch.size() && (bytes_ > limit_ || kept_.size() > kMostKept)) {
    bytes_ -= kept_.front()->source().size;
    kept_.pop_front();
  }
}

void RecentSnapshots::clear() {
  kept_.clear();
  bytes_ = 0;
}

}  // namespace clshadow
