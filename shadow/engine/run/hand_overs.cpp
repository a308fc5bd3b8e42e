#include "shadow/engine/run/hand_overs.h"

#include <utility>

namespace clshadow::engine {
namespace {

constexpr size_t kMostEvents = size_t{1} << 25;
constexpr uint64_t kFreeSteps = 20'000'000;
constexpr uint64_t kStepsForEachEvent = 32;

}  // namespace

HandOvers::Event HandOvers::add(const Node& node) {
  gave_up_ = gave_up_ || nodes_.size() == kMostEvents;
  if (gave_up_) return 0;
  nodes_.push_back(node);
  return static_cast<Event>(nodes_.size() - 1);
}

void HandOvers::note_tick(uint64_t group) {
  if (first_after_.size() <= group) first_after_.resize(group + 1);
  if (!gave_up_) first_after_[group].push_back(static_cast<Event>(nodes_.size()));
}

HandOvers::Event HandOvers::join(Event a, Event b) {
  if (a < b) std::swap(a, b);
  const bool follows = b == 0 || a == b || nodes_[a].first == b || nodes_[a].second == b;
  return follows ? a : add({{}, a, b});
}

HandOvers::Event HandOvers::pass(Event last, const Moment& moment) { return add({moment, last}); }

HandOvers::Event HandOvers::acquire(Event last, uint64_t location) {
  const auto released = releases_.find(location);
  return released == releases_.end() ? last : join(last, released->second);
}

void HandOvers::release(Event event, uint64_t location) {
  if (gave_up_) return;
  Event& latest = releases_[location];
  latest = join(event, latest);
}

bool HandOvers::has_reached(const Moment& access, uint32_t item) const {
  const auto reached = reached_ticks_.find(key_of(access.group, item));
  return reached != reached_ticks_.end() && reached->second > access.tick;
}

bool HandOvers::precedes(const Moment& access, Event event, bool same_group) {
  if (gave_up_) return true;
  if (access.group >= first_after_.size() || access.tick >= first_after_[access.group].size())
    return false;
  const Event earliest = first_after_[access.group][access.tick];
  if (event < earliest) return false;
  if (std::exchange(searched_from_, event) != event) {
    frontier_ = {};
    frontier_.push(event);
    reached_ticks_ = decltype(reached_ticks_)();
  }
  while (!has_reached(access, access.item) && (same_group || !has_reached(access, whole_group_))) {
    if (frontier_.empty() || frontier_.top() < earliest) return false;
    const Event next = frontier_.top();
    while (!frontier_.empty() && frontier_.top() == next) frontier_.pop();
    const Node& node = nodes_[next];
    // The latest comes first.
    if (node.moment.tick > 0)
      reached_ticks_.try_emplace(key_of(node.moment.group, node.moment.item), node.moment.tick);
    for (const Event before : {node.first, node.second})
      if (before != 0) frontier_.push(before);
    if (++steps_ > kFreeSteps + kStepsForEachEvent * nodes_.size()) return gave_up_ = true;
  }
  return true;
}

}  // namespace clshadow::engine
