#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace clshadow {

// Our state for the application's objects of one kind, for as long as it holds references. There is
// only one registry of each kind.
template <class Object, class State>
class Registry {
 public:
  void add(Object object, std::shared_ptr<State> state) {
    Entry entry{std::move(state), 1};
    const std::lock_guard lock(mutex_);
    Entry& added = entries_[object];
    std::swap(added, entry);
    Shortcut& shortcut = shortcuts_[place_of(object)];
    if (shortcut.object != nullptr && shortcut.object != object) return;
    shortcut.state = added.state.get();
    shortcut.object = object;
  }

  [[gnu::noinline]] std::shared_ptr<State> find(Object object) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(object);
    return found == entries_.end() ? nullptr : found->second.state;
  }

  // Quicker than `find`, for a caller whose own reference keeps the entry alive.
  State* borrow(Object object) const {
    State* state = borrow_if_near(object);
    return state ? state : find(object).get();
  }

  // The same, but null for the few objects that only the lock leads to.
  static State* borrow_if_near(Object object) {
    const Shortcut& shortcut = shortcuts_[place_of(object)];
    if (shortcut.object.load(std::memory_order_acquire) != object) [[unlikely]]
      return nullptr;
    return shortcut.state.load(std::memory_order_relaxed);
  }

  void retain(Object object) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(object); found != entries_.end())
      ++found->second.references;
  }

  // Call before the driver's release: after it, another thread may get the same handle.
  void release(Object object) {
    std::shared_ptr<State> last;  // destroyed outside the lock
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(object);
    if (found == entries_.end() || --found->second.references > 0) return;
    last = std::move(found->second.state);
    erase(found);
  }

  // Does nothing if the handle has gone to another object since.
  void remove(Object object, const State& state) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(object);
    if (found != entries_.end() && found->second.state.get() == &state) erase(found);
  }

  size_t references(Object object) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(object);
    return found == entries_.end() ? 0 : found->second.references;
  }

 private:
  struct Entry {
    std::shared_ptr<State> state;
    size_t references = 0;
  };

  // One is never taken from a live object, so its owner can read it without the lock.
  struct Shortcut {
    std::atomic<Object> object = nullptr;
    std::atomic<State*> state = nullptr;
  };
  using Entries = std::unordered_map<Object, Entry>;
  static constexpr int kPlaceBits = 10;

  static size_t place_of(Object object) {
    return uint64_t{reinterpret_cast<uintptr_t>(object)} * 0x9e3779b97f4a7c15U >> (64 - kPlaceBits);
  }

  void erase(typename Entries::iterator entry) {
    if (Shortcut& shortcut = shortcuts_[place_of(entry->first)]; shortcut.object == entry->first) {
      shortcut.object = nullptr;
      shortcut.state = nullptr;
    }
    entries_.erase(entry);
  }

  mutable std::mutex mutex_;
  Entries entries_;
  // Static, so that a look-up need not first ask whether the registry has been made.
  static constinit inline std::array<Shortcut, 1 << kPlaceBits> shortcuts_{};
};

}  // namespace clshadow
