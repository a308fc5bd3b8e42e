#pragma once

#include <bit>
#include <map>
#include <tuple>

#include "shadow/check/host/command.h"

namespace clshadow::host {

// Rations the extra runs and copies that the host checks make of launches. A question is one kernel
// at one call site, asked about against one other call.
class Allowance {
 public:
  explicit Allowance(bool is_unlimited) : is_unlimited_(is_unlimited) {}

  // The first two askings are always granted, so that a fault's finding does not depend on timing.
  bool grants(const Command& launch, const Call* other) {
    constexpr size_t kMostQuestions = 1 << 14;
    constexpr uint64_t kAlways = 2;
    constexpr uint64_t kOften = 64;
    constexpr Seconds kCredit{0.25};
    constexpr double kShareOfTime = 0.02;
    if (asked_.size() >= kMostQuestions) asked_.clear();
    const uint64_t times = ++asked_[{launch.call.get(), launch.checked.kernel.get(), other}];
    is_charged_ = times > kAlways;
    return is_unlimited_ || !is_charged_ ||
           ((times <= kOften || std::has_single_bit(times)) &&
            spent_ < kCredit + kShareOfTime * since(start_));
  }
  // For the work that was last granted.
  void charge(Seconds time) { spent_ += is_charged_ ? time : Seconds(); }
  // Starts a question's count again.
  void renew(const Command& launch, const Call* other) {
    asked_.erase({launch.call.get(), launch.checked.kernel.get(), other});
  }

 private:
  bool is_unlimited_;
  bool is_charged_ = false;
  Clock::time_point start_ = Clock::now();
  Seconds spent_{};
  std::map<std::tuple<const Call*, const KernelRecord*, const Call*>, uint64_t> asked_;
};

}  // namespace clshadow::host
