#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "config/settings.h"
#include "layer/objects/launchers.h"
#include "shadow/capture/layer_protocol.h"

namespace clshadow {

struct SampleCost {
  Seconds application{};
  Seconds shadow{};
  // Most of a bundled sample's cost is time in our calls, which is measured.
  bool is_mostly_measured = false;
};

// What has been recorded of one kernel of one program, however many kernel objects it has had.
// Field mode gives each kernel that is in use an equal part of the budget.
class KernelHistory {
 public:
  // Counts a launch whose sizes have this hash, and says whether field mode should record it. If
  // so, `charge` must follow.
  bool claim_sample(uint64_t shape);
  // Whether the next launch is of a known shape, and comes before the next look at the clock.
  [[nodiscard]] bool is_routine(uint64_t shape) const {
    return launches_.load(std::memory_order_relaxed) + 1 <
               next_look_.load(std::memory_order_relaxed) &&
           shape == routine_shape_.load(std::memory_order_relaxed);
  }
  // For a lone launching thread, in place of `claim_sample`.
  void count_routine() { count_alone(launches_); }
  // Whether it is launched thousands of times a second.
  [[nodiscard]] bool is_frequent() const;
  // Takes the next launch too, unless the series is long enough. The samples of a series find the
  // driver's code in the caches, and share their snapshots and reads. Without room in its bundle, a
  // series goes on only if about half of it is still to come.
  void extend_series(bool is_room_left);
  [[nodiscard]] bool is_in_series() const { return series_length_ > 1; }
  void look_at_next_launch() { next_look_ = 0; }
  // Puts the next sample off until this one's costs are within the budgets.
  void charge(SampleCost cost, const Settings& settings);

  // Counts a recorded launch, and returns how many came before it.
  uint64_t count_recorded() { return recorded_++; }
  [[nodiscard]] bool has_been_recorded() const { return recorded_ > 0; }
  [[nodiscard]] uint64_t launches() const { return launches_; }
  [[nodiscard]] bool is_in_use(int64_t now) const;

  // The checker has found that it follows no pointers that are stored in memory.
  std::atomic<bool> needs_only_arguments = false;

 private:
  bool is_chosen(uint64_t launch, int64_t now);
  void plan_next_look(uint64_t launch, int64_t now);

  std::atomic<uint64_t> launches_ = 0;
  std::atomic<uint64_t> next_look_ = 0;
  std::atomic<uint64_t> routine_shape_ = 0;
  std::atomic<uint64_t> recorded_ = 0;
  std::atomic<int> in_flight_ = 0;
  std::atomic<int> series_length_ = 0;
  std::atomic<bool> takes_next_ = false;
  std::atomic<uint64_t> stride_ = 1;
  std::atomic<int64_t> last_look_ = 0;
  std::atomic<int64_t> due_ = 0;
  // The launch that was drawn for the next sample, or 0; when that was; and when it lapses.
  std::atomic<uint64_t> chosen_ = 0;
  std::atomic<uint64_t> launches_at_draw_ = 0;
  std::atomic<int64_t> time_of_draw_ = 0;
  std::atomic<int64_t> draw_lapses_ = 0;
  std::atomic<uint64_t> shape_count_ = 0;
  std::array<std::atomic<uint64_t>, 16> shapes_{};
};

std::shared_ptr<KernelHistory> history_of(const std::string& program_digest,
                                          const std::string& kernel);
// For when sampling has paused: a kernel that was frequent may now be rare.
void look_at_next_launches();
// What `claim_sample` has counted, by the kernels' names.
LaunchCounts launch_counts();

}  // namespace clshadow
