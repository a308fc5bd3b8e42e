#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "shadow/model/skip.h"

namespace clshadow {

// One process's counts, in memory that the layer and its checker share, so that they outlive
// either. Launches that are under no other count are still being checked, or were lost.
struct Ledger {
  using Count = std::atomic<uint64_t>;

  Count launches;
  Count matched;
  Count diverged;
  Count inconclusive;
  std::array<Count, kSkipReasons> skipped;
  Count findings;
  Count warnings;
  // Entries of the journal that the checker has yet to take up. A restart starts it again from 0,
  // so it can be less than that.
  std::atomic<int64_t> unread_entries;
  // Rises for as long as the checker runs.
  Count heartbeat;
  // Set once the checker has written its summary.
  std::atomic<bool> summarized;

  void skip(Skip reason) { ++skipped[static_cast<size_t>(reason)]; }
};

// A ledger in shared memory. A new one outlasts its maker, which may end before its checker has
// started.
class SharedLedger {
 public:
  // A new one. It is private to this process, with no id, if the system refuses to share.
  SharedLedger();
  // Attaches, and calls `end_with_last_user`. Throws std::system_error.
  explicit SharedLedger(int id);

  // From now on the system frees the ledger with the last process that has it.
  void end_with_last_user() const;

  [[nodiscard]] int id() const { return id_; }
  Ledger& operator*() const { return *ledger_; }
  Ledger* operator->() const { return ledger_.get(); }

 private:
  bool attach();

  int id_ = -1;
  std::shared_ptr<Ledger> ledger_;
};

}  // namespace clshadow
