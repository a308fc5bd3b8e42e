#include "layer/objects/storage.h"

#include <bit>
#include <thread>

namespace clshadow {
namespace {

std::atomic<bool>& has_unseen_writes() {
  static std::atomic<bool> flag = false;
  return flag;
}

std::atomic<bool>& has_several_launchers() {
  static std::atomic<bool> flag = false;
  return flag;
}

}  // namespace

void note_unseen_launch(cl_command_queue queue) {
  static std::atomic<uintptr_t> only = 0;
  const uintptr_t mine =
      reinterpret_cast<uintptr_t>(queue) ^ std::bit_cast<uintptr_t>(std::this_thread::get_id());
  if (!has_several_launchers() && only.load(std::memory_order_relaxed) != mine &&
      only.exchange(mine) != 0)
    has_several_launchers() = true;
}

bool unseen_launches_may_interleave() { return has_several_launchers(); }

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
