#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "config/settings.h"
#include "shadow/capture/capture_folder.h"
#include "shadow/capture/ledger.h"
#include "shadow/check/results_file.h"
#include "shadow/diagnose/verdict.h"

namespace clshadow {

// What became of one launch, and of those that repeat it.
struct Conclusion {
  Verdict::Kind kind = Verdict::Kind::matched;
  Doubt doubt = Doubt::none;
  Skip skip = Skip::internal_error;
  // Which finding it is, by its place among the records.
  size_t finding = 0;
  bool partial = false;
};

inline Conclusion skipped(Skip reason) { return {.kind = Verdict::Kind::skipped, .skip = reason}; }

// The counts and records of one process, on standard error and in its file. Safe for several
// threads.
class Results {
 public:
  // `run_id` tells this process from an earlier one with the same pid.
  Results(const Settings& settings, Ledger& ledger, Process process, uint64_t run_id);

  void count(const std::string& kernel, const Conclusion& conclusion);
  // Reports the finding, unless it is suppressed or has been reported. `identity` tells faults of
  // one kernel and cause apart. The launch is not yet counted.
  Conclusion report(Finding finding, const std::string& identity, const Capture& capture);
  bool save(const Capture& capture);
  // Each topic is noted once.
  void note(const std::string& topic, const std::string& text, bool is_error = false);
  void note_devices(const Device& primary, const Device* shadow);
  void note_rule(const Rule& rule);
  void note_slice(uint64_t groups, uint64_t covered);
  void note_audit(uint64_t groups, uint64_t covered);

  // Launches that were never concluded are skipped for `remainder`.
  Summary finish(Skip remainder);

 private:
  void add(Record record);
  void check_written(const ResultsFile::Problem& problem);
  void note_locked(const std::string& topic, const std::string& text, bool is_error);
  std::string save_locked(const Capture& capture);

  const Settings& settings_;
  Ledger& ledger_;
  std::mutex mutex_;
  Summary summary_;
  std::vector<Record> records_;
  std::map<std::string, size_t> findings_;
  std::set<size_t> counted_findings_;
  std::set<std::string> topics_;
  std::set<std::string> used_rules_;
  std::optional<ResultsFile> file_;
  std::optional<CaptureFolder> captures_;
};

}  // namespace clshadow
