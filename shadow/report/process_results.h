#pragma once

#include "shadow/capture/ledger.h"
#include "shadow/model/finding.h"

namespace clshadow {

// The name of one process's results file.
std::string results_name(const Process& process, uint64_t run_id);

// The summary with the ledger's counts. Launches that are under none of those go to `remainder`.
Summary with_counts(Summary summary, const Ledger& ledger, Skip remainder);

}  // namespace clshadow
