#pragma once

#include <map>

#include "shadow/capture/ledger.h"
#include "shadow/system/clock.h"

namespace clshadow {

// Follows the checkers that this process has adopted as a subreaper.
class CheckerWatch {
 public:
  struct Progress {
    // Checkers that are worth waiting for.
    size_t busy = 0;
    uint64_t launches = 0;
    uint64_t concluded = 0;
  };

  Progress look();
  void kill_all();

 private:
  struct Watched {
    SharedLedger ledger;
    uint64_t activity = 0;
    Clock::time_point last_active = Clock::now();
    bool running = true;
  };

  void find_checkers();

  std::map<int, Watched> checkers_;
};

}  // namespace clshadow
