#include "shadow/cli/checker_watch.h"

#include <unistd.h>

#include <csignal>
#include <fstream>

#include "config/values.h"
#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

// A checker that does nothing for this long serves one of the application's daemons, or is stopped.
constexpr Seconds kLongestIdle{10};

// Files under /proc have no size, so `read_file` will not do.
std::string first_line(const fs::path& path) {
  std::string line;
  std::ifstream file(path);
  std::getline(file, line);
  return line;
}

// The ledger's id, if the process is a checker and our child.
std::optional<uint64_t> ledger_of(const fs::path& process) {
  // "pid (name) state parent ..."
  const std::string status = first_line(process / "stat");
  const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
  if (fields.size() < 3 || fields[2] != cat(getpid())) return std::nullopt;
  const std::string command = first_line(process / "cmdline");
  const auto words = split(command, '\0');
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
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const auto number = parse_count(entry->path().filename().string());
    const auto id = number ? ledger_of(entry->path()) : std::nullopt;
    if (!number || !id) continue;
    const auto pid = static_cast<pid_t>(*number);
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
    if (checker.running) kill(pid, SIGKILL);
}

}  // namespace clshadow
