#include "shadow/cli/checker_watch.h"

#include "config/values.h"
#include "shadow/model/text.h"
#include "shadow/system/child_process.h"

namespace clshadow {
namespace {

// A checker that does nothing for this long serves one of the application's daemons, or is stopped.
constexpr Seconds kLongestIdle{10};

// The ledger's id, if the process is a checker.
std::optional<uint64_t> ledger_of(int pid) {
  const std::vector<std::string> words = command_of(pid);
  return words.size() == 3 && words[1] == "serve-layer" ? parse_count(words[2]) : std::nullopt;
}

uint64_t concluded(const Ledger& ledger) {
  uint64_t count = ledger.matched + ledger.diverged + ledger.inconclusive;
  for (const Ledger::Count& skipped : ledger.skipped) count += skipped;
  return count;
}

}  // namespace

void CheckerWatch::find_checkers() {
  for (auto& [pid, checker] : checkers_) checker.running = false;
  for (const int pid : child_processes()) {
    const auto id = ledger_of(pid);
    if (!id) continue;
    try {
      if (!checkers_.contains(pid))
        checkers_.emplace(pid, Watched{SharedLedger(static_cast<int>(*id))});
      checkers_.at(pid).running = true;
    } catch (const std::system_error&) {
      continue;  // The checker has just ended.
    }
  }
}

CheckerWatch::Progress CheckerWatch::look() {
  find_checkers();
  Progress progress;
  for (auto& [pid, checker] : checkers_) {
    const Ledger& ledger = *checker.ledger;
    const uint64_t done = concluded(ledger);
    const uint64_t launches = ledger.launches;
    const uint64_t activity = launches + done + (launches > done ? ledger.heartbeat.load() : 0);
    if (std::exchange(checker.activity, activity) != activity) checker.last_active = Clock::now();
    if (checker.running && since(checker.last_active) < kLongestIdle) ++progress.busy;
    progress.launches += launches;
    progress.concluded += done;
  }
  return progress;
}

void CheckerWatch::kill_all() {
  find_checkers();
  for (const auto& [pid, checker] : checkers_)
    if (checker.running) kill_process(pid);
}

}  // namespace clshadow
