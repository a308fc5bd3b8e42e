#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "config/settings.h"
#include "shadow/capture/capture_folder.h"
#include "shadow/check/results_file.h"
#include "shadow/check/symbols.h"
#include "shadow/check/tally.h"

namespace clshadow {

// The counts and records of one process, on standard error and in its file. Safe for several
// threads.
class Results {
 public:
  // `run_id` tells this process from an earlier one with the same pid.
  Results(const Settings& settings, Ledger& ledger, Process process, uint64_t run_id);

  void count(const std::string& kernel, uint64_t launch, const Conclusion& conclusion);
  // Reports the finding, unless it is suppressed or has been reported. `identity` tells faults of
  // one kernel and cause apart. The launch is not yet counted.
  Conclusion report(Finding finding, const std::string& identity, const Capture& capture);
  // The same for the host's faults, which are told apart by their calls. Counts its launches as
  // diverged.
  void report(HostFault fault);
  std::optional<Symbols::Variable> variable_at(const Frame& place);
  // Each topic is noted once.
  void note(const std::string& topic, const std::string& text, bool is_error = false);
  void note_devices(const Device& primary, const Device* shadow);
  // For a launch that the application's own driver replayed, and then for one that the engine ran
  // too.
  void note_own_driver();
  void note_engine_too();
  void note_rule(const Rule& rule);
  void note_launches(const std::string& kernel, uint64_t launches);
  // For launches that the layer has counted.
  void note_skipped(const std::string& kernel, Skip reason, uint64_t first, uint64_t count);
  void note_slice(uint64_t groups, uint64_t covered);
  void note_audit(uint64_t groups, uint64_t covered, bool found_fault);
  void note_host(uint64_t commands, const std::set<HostGap>& gaps);

  // Launches that were never concluded are skipped for `remainder`.
  Summary finish(Skip remainder);

 private:
  void add(Record record);
  bool is_suppressed(const Finding& finding);
  // Both give the finding's place among the records.
  size_t add_unless_known(Finding finding, const std::string& identity, const Capture* capture);
  std::optional<size_t> add_unless_suppressed(HostFault fault);
  void check_written(const ResultsFile::Problem& problem);
  void note_locked(const std::string& topic, const std::string& text, bool is_error);
  void note_repeats(size_t finding, uint64_t times);
  std::string save_locked(const Capture& capture);

  const Settings& settings_;
  Ledger& ledger_;
  std::mutex mutex_;
  Summary summary_;
  Tally tally_{ledger_, summary_};
  Symbols symbols_;
  std::vector<Record> records_;
  std::map<std::string, size_t> findings_;
  // By cause and raw stacks. Nothing for one that is suppressed.
  std::map<std::string, std::optional<size_t>> host_faults_;
  std::set<size_t> counted_findings_;
  std::set<std::string> topics_;
  std::set<std::string> used_rules_;
  std::optional<ResultsFile> file_;
  std::optional<CaptureFolder> captures_;
};

}  // namespace clshadow
