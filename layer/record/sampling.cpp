#include "layer/record/sampling.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "layer/never_destroyed.h"
#include "layer/random.h"
#include "shadow/system/this_process.h"

namespace clshadow {
namespace {

constexpr int64_t kSecond = 1'000'000'000;
constexpr int kLongestSeries = 16;
// What a launch that is only counted costs, with its arguments, right after a driver has emptied
// the caches. This is about what it costs with six arguments on NVIDIA's driver.
constexpr Seconds kCostOfCounting{55e-9};

struct Histories {
  std::mutex mutex;
  // By the kernel's name and its program's digest.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<KernelHistory>> by_name;
  size_t tidy_at = 8192;
  // The launches of those that have been forgotten.
  std::map<std::string, uint64_t> earlier_launches;
  // When all samples so far will have been paid for. New shapes wait for this alone.
  std::atomic<int64_t> paid_until = 0;
  // The share of the time that goes on counting launches, and the last look at that.
  double counting = 0;
  uint64_t launches_counted = 0;
  int64_t time_counted = 0;
};

// What counting leaves of the budget.
double share_for_samples(Histories& histories, int64_t now, double budget) {
  if (const int64_t time = now - histories.time_counted; time >= kSecond / 8) {
    uint64_t launches = 0;
    for (const auto& [names, history] : histories.by_name) launches += history->launches();
    const uint64_t earlier =
        std::min(std::exchange(histories.launches_counted, launches), launches);
    histories.counting =
        static_cast<double>(launches - earlier) * kCostOfCounting / std::chrono::nanoseconds(time);
    histories.time_counted = now;
  }
  return std::max(budget - histories.counting, budget / 4);
}

}  // namespace

// Taking the first launch after a pause would favour those that follow a wait of the application's.
// So one is drawn from as many launches as have passed since the last draw.
bool KernelHistory::is_chosen(uint64_t launch, int64_t now) {
  // A draw lapses in case the kernel has become much rarer.
  if (chosen_ == 0 || now > draw_lapses_) {
    const uint64_t earlier = launches_at_draw_.exchange(launch);
    chosen_ = launch + random_below(launch > earlier ? launch - earlier : 1);
    const int64_t last_draw = time_of_draw_.exchange(now);
    draw_lapses_ = now + kSecond + (last_draw == 0 ? 0 : 4 * (now - last_draw));
  }
  return launch >= chosen_;
}

// A look costs many times what counting a launch does, so the more frequent the launches are, the
// more of them pass between looks.
void KernelHistory::plan_next_look(uint64_t launch, int64_t now) {
  // The application's thread collects its samples when it looks.
  const uint64_t longest_stride = in_flight_ > 0 ? 128 : 1024;
  // Longer than a tick of the coarse clock.
  constexpr int64_t kLongestGap = kSecond / 80;
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const int64_t gap = now - last_look_.load(kRelaxed);
  uint64_t stride = stride_.load(kRelaxed);
  stride = std::min(gap == 0 ? 2 * stride : gap > kLongestGap ? 1 : stride, longest_stride);
  last_look_.store(now, kRelaxed);
  stride_.store(stride, kRelaxed);
  next_look_.store(chosen_ > launch ? std::min(launch + stride, chosen_.load()) : launch + stride,
                   kRelaxed);
}

bool KernelHistory::claim_sample(uint64_t shape) {
  const uint64_t launch = count_launch_in(launches_) + 1;
  const auto* seen_end = shapes_.cbegin() + std::min<uint64_t>(shape_count_, shapes_.size());
  const bool is_new = std::find(shapes_.cbegin(), seen_end, shape) == seen_end;
  const bool comes_first = is_new && seen_end != shapes_.cend();
  if (!comes_first) routine_shape_.store(shape, std::memory_order_relaxed);
  if (!comes_first && takes_next_.load(std::memory_order_relaxed)) {
    takes_next_ = false;
    ++series_length_;
    ++in_flight_;
    return true;
  }
  if (!comes_first && launch < next_look_.load(std::memory_order_relaxed)) return false;
  const int64_t now = coarse_now();
  const bool is_wanted =
      in_flight_ == 0 &&
      (comes_first ? now >= std::min(due_.load(), never_destroyed<Histories>().paid_until.load())
                   : now >= due_ && (!has_been_recorded() || is_chosen(launch, now)));
  plan_next_look(launch, now);
  if (int none = 0; !is_wanted || !in_flight_.compare_exchange_strong(none, 1)) return false;
  series_length_ = 1;
  chosen_ = 0;
  if (is_new) shapes_[shape_count_++ % shapes_.size()] = shape;
  return true;
}

bool KernelHistory::is_frequent() const {
  constexpr uint64_t kStrideOfFrequent = 32;
  return stride_ >= kStrideOfFrequent;
}

void KernelHistory::extend_series(bool is_room_left) {
  if (series_length_ >= (is_room_left ? kLongestSeries : kLongestSeries / 2 + 1)) return;
  takes_next_ = true;
  next_look_ = 0;
}

bool KernelHistory::is_in_use(int64_t now) const { return in_flight_ > 0 || due_ > now - kSecond; }

void KernelHistory::charge(SampleCost cost, const Settings& settings) {
  // Time that the draw and the checker's answer take is not lost, up to this much.
  constexpr int64_t kMostCredit = kSecond / 4;
  // The first samples also make our queues and buffers, which happens once.
  constexpr uint64_t kFirstSamples = 3;
  constexpr Seconds kSettingUp{5e-3};
  if (has_been_recorded() && recorded_ <= kFirstSamples)
    cost.application -= std::min(cost.application, kSettingUp);
  const int64_t now = coarse_now();
  auto& histories = never_destroyed<Histories>();
  const std::lock_guard lock(histories.mutex);
  const double share =
      share_for_samples(histories, now, settings.budget) * (cost.is_mostly_measured ? 0.95 : 0.5);
  const Seconds pause = std::max(cost.application / share, cost.shadow / settings.cpu_budget);
  const auto nanoseconds = static_cast<int64_t>(std::min(pause.count(), 1e5) * kSecond);
  const int64_t sharers = std::ranges::count_if(
      histories.by_name, [&](const auto& entry) { return entry.second->is_in_use(now); });
  due_ = std::max(due_.load(), now - kMostCredit) + nanoseconds * std::max<int64_t>(sharers, 1);
  histories.paid_until = std::max(histories.paid_until.load(), now - kSecond) + nanoseconds;
  --in_flight_;
}

std::shared_ptr<KernelHistory> history_of(const std::string& program_digest,
                                          const std::string& kernel) {
  auto& histories = never_destroyed<Histories>();
  const std::lock_guard lock(histories.mutex);
  if (histories.by_name.size() >= histories.tidy_at) {
    std::erase_if(histories.by_name, [&](const auto& entry) {
      const auto& [names, history] = entry;
      if (history.use_count() > 1) return false;
      if (histories.earlier_launches.size() < LaunchCounts::kMostKernels ||
          histories.earlier_launches.contains(names.first))
        histories.earlier_launches[names.first] += history->launches();
      return true;
    });
    histories.tidy_at = std::max(histories.tidy_at, 2 * histories.by_name.size());
  }
  auto& history = histories.by_name[{kernel, program_digest}];
  if (!history) history = std::make_shared<KernelHistory>();
  return history;
}

void look_at_next_launches() {
  auto& histories = never_destroyed<Histories>();
  const std::lock_guard lock(histories.mutex);
  for (const auto& [names, history] : histories.by_name) history->look_at_next_launch();
}

LaunchCounts launch_counts() {
  auto& histories = never_destroyed<Histories>();
  const std::lock_guard lock(histories.mutex);
  std::map<std::string, uint64_t> totals = histories.earlier_launches;
  for (const auto& [names, history] : histories.by_name) totals[names.first] += history->launches();
  LaunchCounts counts;
  for (const auto& [name, launches] : totals)
    if (launches > 0 && counts.kernels.size() < LaunchCounts::kMostKernels)
      counts.kernels.push_back({name, launches});
  return counts;
}

}  // namespace clshadow
