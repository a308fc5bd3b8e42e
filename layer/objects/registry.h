#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace clshadow {

// Our state for the application's objects of one kind, for as long as it holds references.
template <class Object, class State>
class Registry {
 public:
  void add(Object object, std::shared_ptr<State> state) {
    Entry entry{std::move(state), 1};
    const std::lock_guard lock(mutex_);
    std::swap(entries_[object], entry);
    ++generation_;
  }

  [[gnu::noinline]] std::shared_ptr<State> find(Object object) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(object);
    return found == entries_.end() ? nullptr : found->second.state;
  }

  // Quicker than `find`, for a caller whose own reference keeps the entry alive. Each thread
  // remembers some answers, until any entry comes or goes.
  State* borrow(Object object) const {
    struct Answer {
      Object object;
      uint64_t generation;
      State* state;
    };
    constexpr int kPlaceBits = 5;
    thread_local std::array<Answer, 1 << kPlaceBits> answers;
    Answer& answer =
        answers[reinterpret_cast<uintptr_t>(object) * 0x9e3779b97f4a7c15U >> (64 - kPlaceBits)];
    const uint64_t generation = generation_.load(std::memory_order_acquire);
    if (answer.object != object || answer.generation != generation) [[unlikely]]
      answer = {object, generation, find(object).get()};
    return answer.state;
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
    ++generation_;
    entries_.erase(found);
  }

  // Does nothing if the handle has gone to another object since.
  void remove(Object object, const State& state) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(object);
    if (found == entries_.end() || found->second.state.get() != &state) return;
    entries_.erase(found);
    ++generation_;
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

  mutable std::mutex mutex_;
  std::atomic<uint64_t> generation_ = 0;
  std::unordered_map<Object, Entry> entries_;
};

}  // namespace clshadow
