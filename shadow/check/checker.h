#pragma once

#include <map>
#include <unordered_set>

#include "shadow/check/diagnoser.h"

namespace clshadow {

// Checks launches one by one, in order, whether they are live or from captures. For one thread.
class Checker {
 public:
  Checker(const Settings& settings, Results& results, Drivers::Launches launches);

  // Starts the shadow, so that it is ready for the first launch.
  void warm_up();
  // Replays in one batch those small launches that are likely to match, ahead of `check`.
  void look_ahead(const std::vector<const Capture*>& captures);
  // Counts the launch, now or when its diagnosis ends, and keeps no reference to its memory.
  // Returns the time that such a launch takes once its kernel is built.
  Seconds check(const Capture& capture);
  // Whether a launch of this kernel has been through `check`.
  [[nodiscard]] bool has_checked(const Launch& launch) const;
  // Waits for the diagnoses.
  void finish();

 private:
  std::shared_ptr<KernelRecord> record_of(const Launch& launch, Executor& shadow);
  // Nothing if the launch went to diagnosis.
  std::optional<Conclusion> examine(const Capture& capture,
                                    const std::shared_ptr<KernelRecord>& kernel);
  std::optional<Conclusion> conclude(Subject subject, const std::shared_ptr<KernelRecord>& kernel,
                                     const Runner& runner, bool audit);
  void resolve_local_size(Subject& subject, KernelRecord& kernel, const Runner& runner);

  std::optional<Skip> replay(Subject& subject, KernelRecord& kernel);
  void remember_match(std::string digest);
  void try_unfused(Subject& subject, KernelRecord& kernel);
  bool adopt_other_version(const Subject& subject, KernelRecord& kernel, const Runner& runner);

  const Settings& settings_;
  Results& results_;
  Drivers drivers_;
  Diagnoser diagnoser_;
  std::map<std::string, std::shared_ptr<KernelRecord>> kernels_;
  // Digests of launches that matched, with their results: the same again needs no replay.
  std::unordered_set<std::string> matched_;
  // What `look_ahead` has worked out for `check`.
  std::map<const Capture*, std::string> digests_ahead_;
  std::shared_ptr<const Device> last_primary_;
};

}  // namespace clshadow
