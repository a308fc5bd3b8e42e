#pragma once

#include <unordered_map>

#include "shadow/check/host/command.h"

namespace clshadow::host {

// Finds commands that use memory while a map forbids it.
class OpenMaps {
 public:
  explicit OpenMaps(HostServices& services) : services_(services) {}

  void check(const SharedCommand& command);
  void forget(uint64_t storage) { maps_.erase(storage); }

 private:
  HostServices& services_;
  // By storage. The layer numbers only so many maps of each.
  std::unordered_map<uint64_t, std::vector<SharedCommand>> maps_;
};

}  // namespace clshadow::host
