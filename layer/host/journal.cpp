#include "layer/host/journal.h"

namespace clshadow::host {

void Journal::tell_at_once(JournalEntry entry, const SharedCall& call) {
  constexpr size_t kMostAwaited = 1024;
  tell(std::move(entry));
  const std::lock_guard lock(mutex_);
  if (awaited_.size() < kMostAwaited && awaited_.insert(call).second) is_urgent_ = true;
}

void Journal::tell_once(HostGap gap) {
  const uint32_t bit = 1U << static_cast<int>(gap);
  if ((told_gaps_.fetch_or(bit) & bit) == 0) tell(gap);
}

}  // namespace clshadow::host
