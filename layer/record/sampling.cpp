#include "layer/record/sampling.h"

#include <algorithm>
#include <ctime>
#include <map>
#include <mutex>

#include "layer/never_destroyed.h"

namespace clshadow {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

struct Histories {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<KernelHistory>> by_name;
  // When all samples so far will have been paid for. New shapes wait for this alone.
  std::atomic<int64_t> paid_until = 0;
};

// The coarse clock takes a few nanoseconds to read.
int64_t coarse_now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

}  // namespace

bool KernelHistory::claim_sample(uint64_t shape) {
  int64_t due = due_.load(std::memory_order_relaxed);
  if (due == kInFlight) return false;

  const auto* seen_end = shapes_.cbegin() + std::min<uint64_t>(shape_count_, shapes_.size());
  const bool is_new = std::find(shapes_.cbegin(), seen_end, shape) == seen_end;
  const int64_t start = is_new && seen_end != shapes_.cend()
                            ? std::min(due, never_destroyed<Histories>().paid_until.load())
                            : due;
  if (coarse_now() < start || !due_.compare_exchange_strong(due, kInFlight)) return false;
  if (is_new) shapes_[shape_count_++ % shapes_.size()] = shape;
  return true;
}

bool KernelHistory::is_in_use(int64_t now) const { return due_ > now - kSecond; }

void KernelHistory::charge(Seconds application_time, Seconds shadow_time,
                           const Settings& settings) {
  // Half of the budget is left for the launches that are only counted.
  const Seconds pause =
      std::max(2 * application_time / settings.budget, shadow_time / settings.cpu_budget);
  const auto nanoseconds = static_cast<int64_t>(std::min(pause.count(), 1e5) * kSecond);
  const int64_t now = coarse_now();
  auto& histories = never_destroyed<Histories>();
  const std::lock_guard lock(histories.mutex);
  const int64_t sharers = std::ranges::count_if(
      histories.by_name, [&](const auto& entry) { return entry.second->is_in_use(now); });
  due_ = now + nanoseconds * std::max<int64_t>(sharers, 1);
  histories.paid_until = std::max(histories.paid_until.load(), now - kSecond) + nanoseconds;
}

std::shared_ptr<KernelHistory> history_of(const std::string& program_digest,
                                          const std::string& kernel) {
  constexpr size_t kMostHistories = 8192;
  auto& histories = never_destroyed<Histories>();
  const std::lock_guard lock(histories.mutex);
  if (histories.by_name.size() >= kMostHistories) histories.by_name.clear();
  auto& history = histories.by_name[program_digest + kernel];
  if (!history) history = std::make_shared<KernelHistory>();
  return history;
}

}  // namespace clshadow
