#pragma once

#include <deque>
#include <memory>
#include <string>

#include "shadow/execute/disposable_process.h"

namespace clshadow {

struct DriverSpec {
  OpenDevice device;
  // Changes to the environment; an empty value removes a variable.
  Environment environment;
  // How reports tell this way of running a driver from its usual one.
  std::string variant;
  bool operator==(const DriverSpec&) const = default;
};

struct RunResult {
  Outcome outcome;
  std::vector<Overrun> overruns;
  bool group_size_refused = false;
  // The run alone, though a driver may finish compiling in it.
  Seconds time{};
  std::string printed;
};

// One driver in a process of its own, started when first needed and again after it dies.
// The thread that starts it must outlive it.
class Executor {
 public:
  explicit Executor(DriverSpec spec) : spec_(std::move(spec)) {}

  // Null if the driver cannot be started; `opened().problem` then says why.
  const Device* device();
  const DeviceOpened& opened();
  std::string label();
  [[nodiscard]] const DriverSpec& spec() const { return spec_; }

  // `limit` applies to the build and to the run, each.
  RunResult run(const Job& job, Seconds limit);
  // Sends a batch to be run meanwhile. `limit` applies to each wait for it.
  void start_batch(const JobBatch& batch, Seconds limit);
  // The answer to the oldest batch. It is empty after a failure, which is left for
  // `run` to meet again and explain.
  BatchDone finish_batch();
  // For after a kernel that may have damaged the process.
  void stop();

 private:
  bool start();
  void await_batch();
  RunResult attempt(const Job& job, Seconds limit);

  DriverSpec spec_;
  std::optional<DeviceOpened> opened_;
  DisposableProcess process_;
  uint64_t jobs_run_ = 0;
  size_t batches_running_ = 0;
  Seconds batch_limit_{};
  std::deque<BatchDone> batch_answers_;
};

}  // namespace clshadow
