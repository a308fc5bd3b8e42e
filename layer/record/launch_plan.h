#pragma once

#include <memory>
#include <optional>

#include "layer/record/launch_choice.h"
#include "layer/record/launch_snapshots.h"

namespace clshadow {

// Prepares to record one launch, or else marks its memory as written. It must live until the
// launch has been enqueued.
class LaunchPlan {
 public:
  LaunchPlan(Recorder& recorder, const Settings& settings, const LaunchCall& call,
             const LaunchChoice& choice);

  // Null if the launch is not to be recorded.
  std::unique_ptr<LaunchSnapshots> take_snapshots() { return std::move(snapshots_); }
  // Why the launch is not checked, if it runs without snapshots.
  [[nodiscard]] Skip skip() const { return skip_; }

 private:
  void prepare(Recorder& recorder, const LaunchCall& call, const LaunchChoice& choice);
  void pass_over(const KernelState& kernel);

  const Settings& settings_;
  Skip skip_;
  std::unique_ptr<LaunchSnapshots> snapshots_;
  std::optional<WriteScope> unrecorded_writes_;
};

}  // namespace clshadow
