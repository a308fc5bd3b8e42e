#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <string>

namespace clshadow {

// Remembers the last few results of work on a whole program, which each of its kernels asks for.
// Safe to share between threads.
template <class Result>
class RecentResults {
 public:
  Result get(const std::string& key, const auto& make) {
    if (const std::lock_guard lock(mutex_); move_to_front(key)) return entries_.front().second;
    // Unlocked, so that one thread's large program does not hold up another thread.
    Result result = make();
    const std::lock_guard lock(mutex_);
    if (!move_to_front(key)) entries_.emplace_front(key, result);
    if (entries_.size() > kMostEntries) entries_.pop_back();
    return result;
  }

 private:
  using Entry = std::pair<std::string, Result>;
  static constexpr size_t kMostEntries = 12;

  bool move_to_front(const std::string& key) {
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end()) return false;
    entries_.splice(entries_.begin(), entries_, found);
    return true;
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace clshadow
