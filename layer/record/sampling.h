#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>

#include "config/settings.h"

namespace clshadow {

// What has been recorded of one kernel of one program, however many kernel objects it has had.
// Field mode gives each kernel that is in use an equal part of the budget.
class KernelHistory {
 public:
  // Whether field mode should record a launch whose sizes have this hash. If so, `charge` must
  // follow.
  bool claim_sample(uint64_t shape);
  // Puts the next sample off until this one's costs are within the budgets.
  void charge(Seconds application_time, Seconds shadow_time, const Settings& settings);

  // Counts a recorded launch, and returns how many came before it.
  uint64_t count_recorded() { return recorded_++; }
  [[nodiscard]] bool is_in_use(int64_t now) const;

 private:
  static constexpr int64_t kInFlight = INT64_MAX;

  std::atomic<uint64_t> recorded_ = 0;
  std::atomic<int64_t> due_ = 0;
  std::atomic<uint64_t> shape_count_ = 0;
  std::array<std::atomic<uint64_t>, 16> shapes_{};
};

std::shared_ptr<KernelHistory> history_of(const std::string& program_digest,
                                          const std::string& kernel);

}  // namespace clshadow
