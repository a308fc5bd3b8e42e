#pragma once

#include <string>
#include <vector>

#include "shadow/model/finding.h"
#include "shadow/model/skip.h"
#include "shadow/system/files.h"

namespace clshadow {

// One fault, however many processes showed it.
struct MergedFinding {
  // The first sighting, with the repeats of all.
  Finding finding;
  // What its capture is relative to.
  std::string folder;
  uint64_t processes = 1;
  // Tells this fault from others, and is the same from run to run.
  std::string identity;
  // The results file that it was read from.
  fs::path file;
};

// The results of any number of processes.
struct Report {
  // The warnings come last.
  std::vector<MergedFinding> findings;
  std::vector<std::string> notes;
  Summary total;
  uint64_t processes = 0;
  // The `project` setting.
  std::string project;
  // Each file that is damaged or has no summary. With any, `total` leaves launches out.
  std::vector<std::string> gaps;
  // Those of the gaps that come from a file past a limit, which was not read to its end.
  std::vector<std::string> past_limits;

  [[nodiscard]] bool fails_for(const Finding& finding) const {
    return !is_warning(finding.cause) || total.warnings_fail;
  }
  // Whether every launch has a result, if only a reason for skipping it.
  [[nodiscard]] bool is_complete() const;
  // Whether any launch was checked, or saved to be checked later.
  [[nodiscard]] bool did_work() const { return total.checked() > 0 || total.captures > 0; }
};

// The *.jsonl files directly in a folder, sorted.
std::vector<fs::path> results_files_in(const fs::path& folder);
Report merge_results(const std::vector<fs::path>& files);

uint64_t skipped_for(const Summary& summary, Skip reason);
// Launches that went unchecked through a failure of clshadow's own.
uint64_t lost_launches(const Summary& summary);

}  // namespace clshadow
