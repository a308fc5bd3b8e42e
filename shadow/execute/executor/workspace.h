#pragma once

#include <deque>
#include <list>
#include <span>
#include <vector>

#include "shadow/execute/executor/kept_memory.h"
#include "shadow/execute/executor/own_addresses.h"
#include "shadow/execute/job.h"

namespace clshadow {

// Host memory for a job's allocations. Those that come with hashes stay for later jobs, which then
// copy in only the pages that differ.
class Workspace {
 public:
  // Copies the launch's memory in. With `catches_writes`, the kernel must work on this memory
  // itself, and nothing may take the handler of SIGSEGV until `collect`. Throws JobFailure.
  void fill(const Job& job, bool catches_writes = false);
  [[nodiscard]] std::span<char> memory(size_t allocation) const {
    return places_[allocation].bytes;
  }
  // Adds what the run made of the memory, and any writes to its margins.
  void collect(const Job& job, JobDone& done);

 private:
  struct Place {
    // Null for an allocation at its own address.
    const FencedMemory* memory = nullptr;
    KeptMemory* kept = nullptr;
    std::span<char> bytes;
  };

  [[nodiscard]] bool is_in_use(const KeptMemory& kept) const;
  KeptMemory* closest_to(const Blob& contents, size_t most_differing);
  void choose_kept(const Launch& launch);

  std::deque<FencedMemory> plain_;
  // The one that was used longest ago comes first.
  std::list<KeptMemory> kept_;
  std::optional<OwnAddresses> own_;
  std::vector<Place> places_;
};

}  // namespace clshadow
