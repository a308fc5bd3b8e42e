#pragma once

#include <memory>
#include <optional>

#include "layer/record/launch_choice.h"
#include "layer/record/launch_snapshots.h"

namespace clshadow {

// All of a launch but its number and the contents of its memory.
struct DescribedLaunch {
  Launch launch;
  std::vector<Region> regions;
  // Why it cannot be recorded. The rest is then empty.
  std::optional<Skip> obstacle;
};

DescribedLaunch describe_launch(const LaunchCall& call, const KernelState& kernel,
                                const QueueFacts& queue, const Settings& settings);

// Reserves room for the launch's snapshots, which LaunchSnapshots must then take. Null if there is
// none.
std::shared_ptr<Recording> start_recording(Recorder& recorder, Launch launch,
                                           const std::vector<Region>& regions,
                                           const QueueFacts& queue,
                                           const std::shared_ptr<KernelHistory>& history);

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
