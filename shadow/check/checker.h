#pragma once

#include <map>
#include <variant>

#include "shadow/check/agreements.h"
#include "shadow/check/checked_launch.h"
#include "shadow/check/diagnoser.h"
#include "shadow/check/look_ahead.h"
#include "shadow/check/program_variables.h"

namespace clshadow {

// Checks launches one by one, in order, whether they are live or from captures. For one thread.
class Checker {
 public:
  Checker(const Settings& settings, Results& results, Drivers::Launches launches);

  // Starts the shadow, so that it is ready for the first launch.
  void warm_up();
  // Comes first: splices the launch's headers in, and drops the memory that it cannot reach.
  void prepare(Capture& capture);
  // Starts to replay those launches that are likely to match. Each must go through `check`.
  void look_ahead(const std::vector<const Capture*>& captures);
  [[nodiscard]] const LookAhead& ahead() const { return ahead_; }
  // Counts the launch, now or when its diagnosis ends, and keeps no reference to its memory.
  CheckedLaunch check(Capture& capture);
  // Whether a launch of this kernel has been through `check`.
  [[nodiscard]] bool has_checked(const Launch& launch) const;
  // Waits for the diagnoses.
  void finish();
  Drivers& drivers() { return drivers_; }

 private:
  std::shared_ptr<KernelRecord> record_of(const Launch& launch);
  Subject subject_of(const Capture& capture, KernelRecord& kernel);
  // Everything that the quick stages can say of a launch, or why they cannot compare it.
  std::variant<Skip, Suspicion> examine(const Capture& capture,
                                        std::shared_ptr<KernelRecord> kernel,
                                        const Foresight& ahead);
  std::optional<Observation> observe_by_short_cut(Subject& subject, KernelRecord& kernel,
                                                  const ResultKey& key);
  std::variant<Skip, Suspicion> replay_and_observe(Subject subject,
                                                   std::shared_ptr<KernelRecord> kernel);
  Suspicion past_a_wrong_shadow(Suspicion suspicion);
  Suspicion with_engine_as_witness(Suspicion suspicion);
  std::variant<Skip, Suspicion> examine_part(Subject subject, std::shared_ptr<KernelRecord> kernel);
  Suspicion with_local_memory_compared(Suspicion suspicion);
  void conclude(Suspicion suspicion);
  void warn_of_non_finite(const Suspicion& suspicion);
  [[nodiscard]] Runner runner(Seconds time) { return {drivers_, settings_, time}; }

  const Settings& settings_;
  Results& results_;
  Drivers drivers_;
  Diagnoser diagnoser_;
  std::map<std::string, std::shared_ptr<KernelRecord>> kernels_;
  Agreements agreed_;
  LookAhead ahead_;
  ProgramVariables variables_;
  // When the engine's further runs as a witness will have been paid for.
  Clock::time_point engine_rests_until_;
  std::shared_ptr<const Device> last_primary_;
};

}  // namespace clshadow
