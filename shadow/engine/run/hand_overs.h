#pragma once

#include <queue>
#include <unordered_map>
#include <vector>

#include "shadow/engine/run/stamp.h"

namespace clshadow::engine {

// The order that atomics make between work-items, as a graph of events. Vector clocks for millions
// of work-items would not fit, so the graph is searched only when two accesses seem to race.
// For one thread.
class HandOvers {
 public:
  // Later events have higher numbers. 0 is the start of the launch.
  using Event = uint32_t;

  explicit HandOvers(uint32_t whole_group) : whole_group_(whole_group) {}

  // Call this for each tick of a group's clock, before any event of that tick.
  void note_tick(uint64_t group);
  // An event after both.
  Event join(Event a, Event b);
  // An event after `last`, and after all that the work-item or whole group did before that tick.
  Event pass(Event last, const Moment& moment);
  // `location` tells atomic variables apart.
  Event acquire(Event last, uint64_t location);
  void release(Event event, uint64_t location);

  // Whether the access came before the event. Barriers of the access's own group are left out if
  // `same_group`, since they count only for the memory that they fence.
  bool precedes(const Moment& access, Event event, bool same_group);
  // The graph or its searches outgrew their limits, so that `precedes` says yes to everything.
  [[nodiscard]] bool gave_up() const { return gave_up_; }

 private:
  struct Node {
    Moment moment;
    Event first = 0;
    Event second = 0;
  };

  Event add(const Node& node);
  [[nodiscard]] uint64_t key_of(uint64_t group, uint32_t item) const {
    return group * (uint64_t{whole_group_} + 1) + item;
  }
  [[nodiscard]] bool has_reached(const Moment& access, uint32_t item) const;

  uint32_t whole_group_;
  std::vector<Node> nodes_{1};
  std::unordered_map<uint64_t, Event> releases_;
  // By group and tick: the first event that can follow an access at that tick.
  std::vector<std::vector<Event>> first_after_;
  bool gave_up_ = false;

  // The search back from one event, which goes on where it stopped if the next starts there too.
  Event searched_from_ = 0;
  std::priority_queue<Event> frontier_;
  std::unordered_map<uint64_t, uint64_t> reached_ticks_;
  uint64_t steps_ = 0;
};

}  // namespace clshadow::engine
