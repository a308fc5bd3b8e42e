#pragma once

#include "shadow/check/host/addressed_memory.h"
#include "shadow/check/host/host_changes.h"
#include "shadow/check/host/open_maps.h"
#include "shadow/check/host/races.h"
#include "shadow/check/host/unwritten_check.h"
#include "shadow/check/results.h"

namespace clshadow::host {

// Takes the journal's entries through the host checks in their order, which means waiting at each
// launch until its memory has come. For one thread.
class HostChecker final : private HostServices {
 public:
  HostChecker(const Settings& settings, Results& results, Drivers& drivers);

  void add(JournalEntry entry);
  // `capture` is null for a launch that was not recorded after all. No reference to its memory is
  // kept.
  void add_launch(uint64_t ticket, const Capture* capture, CheckedLaunch checked);
  // Whether the entry of this launch, or of a later one, has come.
  [[nodiscard]] bool has_entry_up_to(uint64_t ticket) const { return ticket < next_ticket_; }
  void finish();

 private:
  struct Arrival {
    CheckedLaunch checked;
    std::optional<Launch> launch;
    Memory after;
    uint64_t held_bytes = 0;
  };

  void report(HostFault fault) override { results_.report(std::move(fault)); }
  void note_gap(HostGap gap) override { gaps_.insert(gap); }
  void trace(Command& launch, const Call& other) override { tracer_.trace(launch, other); }

  // Goes on for as long as it can, and without waiting until only `most_left` entries are left.
  void advance(size_t most_left);
  void check(HostCommand entry, Arrival arrival);
  void follow_stored_pointers(Command& launch);
  void forget(uint64_t storage);

  Results& results_;
  Allowance allowance_;
  Tracer tracer_;
  PoisonRuns::Tools tools_;
  AddressedMemory addressed_;
  Races races_{*this};
  OpenMaps maps_{*this};
  HostChanges changes_{*this};
  UnwrittenCheck unwritten_{tools_};

  std::deque<JournalEntry> waiting_;
  // By ticket, the launches that have come ahead of their turn.
  std::map<uint64_t, Arrival> arrivals_;
  uint64_t held_bytes_ = 0;
  uint64_t next_ticket_ = 0;
  // Those of the command that is being checked.
  std::set<HostGap> gaps_;
};

}  // namespace clshadow::host
