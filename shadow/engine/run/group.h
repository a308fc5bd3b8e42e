#pragma once

#include <csetjmp>
#include <span>

#include "shadow/engine/run/aliasing.h"
#include "shadow/engine/run/launch_state.h"
#include "shadow/engine/run/sightings.h"

namespace clshadow::engine {

struct Item : ItemState {
  enum class Status : uint8_t { ready, waiting, finished };
  Status status = Status::ready;
  // The meeting that it waits at.
  uint32_t site = 0;
  // The asynchronous copies that it has asked for since the group last met.
  uint32_t copies = 0;
  HandOvers::Event event = 0;
};

// One work-group while it runs. It is used again for the next.
struct Group : GroupState {
  struct Copy {
    uint32_t site;
    hook::CopyArguments arguments;
    uint64_t event;
    uint64_t tick;
    uint32_t first_item;
  };

  Group(LaunchState& shared, Sightings& log);

  void start(uint64_t linear_id);

  [[nodiscard]] const Site& site(uint64_t index) const { return sites[index]; }
  [[nodiscard]] Moment moment_of(const Item& one) const {
    return {number, tick, static_cast<uint32_t>(one.local_linear_id)};
  }
  void advance_clock();
  // Orders all that came before with all that follows, in the memory that `fences` names.
  void fence(uint32_t fences);

  // Null if the sighting is not new. Its step is the current work-item's.
  Sighting* note(Sighting::Kind kind, uint64_t at_site, uint32_t object = kNullObject);
  // The bits for a value that OpenCL leaves open at this site.
  [[nodiscard]] uint64_t open_bits(uint64_t at_site) const;
  // Leaves the group unfinished. No object with a destructor may be alive in the callers.
  [[noreturn]] void abandon();

  LaunchState& launch;
  Sightings& sightings;
  const Site* sites;
  uint64_t number = 0;
  std::vector<Item> items;
  Item* item = nullptr;
  std::vector<Cells> cells;
  AliasWatch aliasing;

  uint64_t tick = 0;
  // The stamps of this group at tick 0 and now, for its first work-item.
  Stamp first_stamp = 0;
  Stamp stamp_now = 0;
  // For global and for local memory: how far past `first_stamp` the last fence is.
  std::array<Stamp, 2> fenced{};
  std::vector<uint64_t> sub_group_fence_ticks;
  uint64_t last_barrier_tick = 0;
  uint32_t last_barrier_site = 0;

  // Those asked for since the group last met, and those not yet waited for.
  std::vector<Copy> recent_copies;
  std::vector<Copy> pending_copies;
  std::vector<uint64_t> awaited_events;
  uint64_t events = 0;

  // Reads and atomics that changed nothing, since the work-item's turn began.
  uint32_t polls = 0;
  bool changed_memory = false;
  // Why it was abandoned, if no sighting says.
  const char* gap = nullptr;
  std::jmp_buf exit{};

  // For each work-item, or one for all where each runs to its end in one turn.
  [[nodiscard]] char* frame_of(const Item& one) const {
    return frames_.data() + one.local_linear_id * launch.kernel.frame_bytes;
  }

 private:
  void place_items();

  std::vector<ObjectState> object_states_;
  std::vector<Operands> operands_;
  Mapping frames_;
  Mapping variables_;
  // Local memory with its cells, and the bytes that say which of it is unset.
  std::vector<std::vector<char>> cleared_;
  std::vector<std::span<char>> unset_;
};

}  // namespace clshadow::engine
