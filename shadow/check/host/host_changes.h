#pragma once

#include <unordered_map>

#include "shadow/check/host/command.h"

namespace clshadow::host {

// Decides whether a change to the memory behind a CL_MEM_USE_HOST_PTR object is the host's, and
// whether a device would have had to see it.
class HostChanges {
 public:
  explicit HostChanges(HostServices& services) : services_(services) {}

  void add(HostChange change);
  void check(const SharedCommand& command);
  void forget(uint64_t storage) { launches_.erase(storage); }

 private:
  struct Launches {
    bool may_have_written = false;
    SharedCommand last_reader;
  };

  void report(const HostChange& change, const Command& reader);

  HostServices& services_;
  // Those that came just ahead of the next command.
  std::vector<HostChange> changes_;
  std::unordered_map<uint64_t, Launches> launches_;
};

}  // namespace clshadow::host
