#include "layer/objects/storage.h"

namespace clshadow {
namespace {

std::atomic<bool>& has_unseen_writes() {
  static std::atomic<bool> flag = false;
  return flag;
}

}  // namespace

void distrust_write_tracking() { has_unseen_writes() = true; }

void Storage::begin_write(cl_command_queue queue, bool in_order) {
  ++writers_;
  ++version_;
  cl_command_queue earlier = only_queue_.exchange(queue);
  if (!in_order || (earlier && earlier != queue)) shared_ = true;
}

void Storage::end_write() {
  ++version_;
  --writers_;
}

bool Storage::is_exclusive(int own_writes) const {
  return !host_visible_ && !shared_ && mappings_ == 0 && writers_ <= own_writes;
}

void Storage::remember(const std::shared_ptr<Snapshot>& snapshot, uint64_t version) {
  const std::lock_guard lock(mutex_);
  latest_ = snapshot;
  latest_version_ = version;
}

std::shared_ptr<Snapshot> Storage::recall(uint64_t version) {
  const std::lock_guard lock(mutex_);
  return version == latest_version_ && !has_unseen_writes() ? latest_.lock() : nullptr;
}

}  // namespace clshadow
