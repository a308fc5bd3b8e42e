#pragma once

#include <deque>
#include <unordered_map>

#include "shadow/check/host/command.h"

namespace clshadow::host {

// Finds commands that touch the same bytes with nothing to order them.
class Races {
 public:
  // How many uses of one storage are remembered.
  static constexpr size_t kMostUses = 64;

  explicit Races(HostServices& services) : services_(services) {}

  void check(const SharedCommand& command);
  void forget(uint64_t storage) { histories_.erase(storage); }

 private:
  struct PastUse {
    SharedCommand command;
    const Use* use;
  };
  struct History {
    std::deque<PastUse> uses;
    VectorClock forgotten_reads;
    VectorClock forgotten_writes;
  };

  void check_use(Command& command, const Use& use, std::vector<const Call*>& reported);
  void remember(const SharedCommand& command, const Use& use);

  HostServices& services_;
  std::unordered_map<uint64_t, History> histories_;
};

}  // namespace clshadow::host
