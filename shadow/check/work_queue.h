#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "shadow/system/clock.h"

namespace clshadow {

// Hands items from one thread to another, in order.
template <class Item>
class WorkQueue {
 public:
  void push(Item item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
    changed_.notify_one();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  // Waits for one item, and takes up to `most` if they are there. None once it is closed and empty.
  std::vector<Item> pop_some(size_t most) {
    std::vector<Item> taken;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !items_.empty(); });
    for (; taken.size() < most && !items_.empty(); items_.pop_front())
      taken.push_back(std::move(items_.front()));
    return taken;
  }

  // Takes the first item that is wanted, wherever it is, and waits a while for one.
  template <class Wanted>
  std::optional<Item> pop_first(Wanted is_wanted, Seconds patience) {
    std::unique_lock lock(mutex_);
    auto found = items_.end();
    changed_.wait_for(lock, patience, [&] {
      found = std::ranges::find_if(items_, is_wanted);
      return closed_ || found != items_.end();
    });
    if (found == items_.end()) return std::nullopt;
    std::optional<Item> taken = std::move(*found);
    items_.erase(found);
    return taken;
  }

  bool is_over() {
    const std::lock_guard lock(mutex_);
    return closed_ && items_.empty();
  }

  // Whether there is an item, after waiting so long at most for one.
  bool has_any(Seconds patience = {}) {
    std::unique_lock lock(mutex_);
    if (patience > Seconds())
      changed_.wait_for(lock, patience, [&] { return closed_ || !items_.empty(); });
    return !items_.empty();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  bool closed_ = false;
};

}  // namespace clshadow
