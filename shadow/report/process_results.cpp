#include "shadow/report/process_results.h"

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"

namespace clshadow {

std::string results_name(const Process& process, uint64_t run_id) {
  std::string name = process.name.substr(0, 60);
  for (char& c : name)
    if (!is_identifier_char(c) && c != '-') c = '_';
  return cat(name, '-', process.pid, '-', digest_of(cat(process.host, run_id)).substr(0, 8),
             ".jsonl");
}

Summary with_counts(Summary summary, const Ledger& ledger, Skip remainder) {
  summary.matched = ledger.matched;
  summary.diverged = ledger.diverged;
  summary.inconclusive = ledger.inconclusive;
  summary.findings = ledger.findings;
  summary.warnings = ledger.warnings;
  for (size_t i = 0; i < kSkipReasons; ++i) {
    const uint64_t count = ledger.skipped.at(i);
    if (count > 0) summary.skipped[std::string(skip_text(static_cast<Skip>(i)).name)] = count;
  }
  const uint64_t concluded = summary.accounted_for();
  // Read last: the application's other threads may still be launching.
  summary.launches = std::max<uint64_t>(ledger.launches, concluded);
  if (summary.launches > concluded)
    summary.skipped[std::string(skip_text(remainder).name)] += summary.launches - concluded;
  return summary;
}

}  // namespace clshadow
