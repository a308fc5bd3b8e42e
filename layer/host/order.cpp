#include "layer/host/order.h"

#include <bit>

namespace clshadow::host {
namespace {

void add_placed(VectorClock& clock, const Point& point) {
  clock.add(point.after);
  if (point.tick.count > 0) clock.add(point.tick);
}

}  // namespace

// A long line of commands behind a user event would otherwise be destroyed by recursion.
Point::~Point() {
  while (!dependants.empty()) {
    const SharedPoint next = std::move(dependants.back());
    dependants.pop_back();
    if (next.use_count() > 1) continue;
    std::ranges::move(next->dependants, std::back_inserter(dependants));
    next->dependants.clear();
  }
}

void Frontier::add(const SharedPoint& point) {
  if (point->is_placed) return add_placed(clock, *point);
  if (std::has_single_bit(unplaced.size())) settle();
  unplaced.push_back(point);
}

void Frontier::settle() {
  std::erase_if(unplaced, [&](const SharedPoint& point) {
    if (point->is_placed) add_placed(clock, *point);
    return point->is_placed;
  });
}

Frontier Order::before(QueueOrder& queue, std::span<const SharedPoint> waits, Role role) const {
  Frontier& earlier =
      queue.in_order || (role != Role::work && waits.empty()) ? queue.all : queue.last_barrier;
  earlier.settle();
  Frontier all = earlier;
  all.clock.add(known_);
  for (const SharedPoint& point : waits) {
    if (point)
      all.add(point);
    else
      all.clock.add(everything_);
    all.is_cancelled |= point && point->is_cancelled;
  }
  return all;
}

SharedPoint Order::add(QueueOrder& queue, Frontier before, Role role,
                       std::function<void(const Point&)> on_placed) {
  auto point = std::make_shared<Point>();
  point->is_cancelled =
      before.is_cancelled || std::ranges::any_of(before.unplaced, &Point::is_cancelled);
  before.settle();
  point->after = std::move(before.clock);
  point->tick.chain = queue.last_chain;
  point->does_work = role == Role::work;
  point->on_placed = std::move(on_placed);
  point->unplaced_waits = before.unplaced.size();
  for (const SharedPoint& earlier : before.unplaced) earlier->dependants.push_back(point);
  if (before.unplaced.empty()) place(point);
  queue.last_chain = point->tick.chain;

  // The new point stands for those that it waits for, which keeps these lists short.
  const auto replace_in = [&](Frontier& frontier) {
    std::erase_if(frontier.unplaced, [&](const SharedPoint& earlier) {
      return !earlier->dependants.empty() && earlier->dependants.back() == point;
    });
    frontier.add(point);
  };
  if (queue.in_order || role == Role::barrier)
    replace_in(queue.all);
  else
    queue.all.add(point);
  if (!queue.in_order && role == Role::barrier) replace_in(queue.last_barrier);
  return point;
}

void Order::set(const SharedPoint& user_event, bool cancels) {
  if (user_event->is_placed) return;
  user_event->after = known_;
  user_event->is_cancelled = cancels;
  place(user_event);
}

void Order::place(SharedPoint first) {
  std::vector<SharedPoint> ready{std::move(first)};
  for (size_t i = 0; i < ready.size(); ++i) {
    Point& point = *ready[i];
    if (point.does_work) point.tick = next_tick(point.after, point.tick.chain);
    point.is_placed = true;
    if (point.on_placed) std::exchange(point.on_placed, nullptr)(point);
    for (const SharedPoint& next : std::exchange(point.dependants, {})) {
      add_placed(next->after, point);
      next->is_cancelled |= point.is_cancelled;
      if (--next->unplaced_waits == 0) ready.push_back(next);
    }
  }
}

// A command extends any chain that is over before it starts, so clocks stay as short as the most
// commands that were ever unordered.
Tick Order::next_tick(const VectorClock& after, uint32_t preferred_chain) {
  std::vector<uint64_t>& lengths = everything_.counts;
  const auto is_free = [&](uint32_t chain) {
    return chain >= lengths.size() || after.covers(Tick{chain, lengths[chain]});
  };
  uint32_t chain = preferred_chain;
  if (!is_free(chain))
    for (chain = 0; !is_free(chain);) ++chain;
  if (chain == kMostChains) return {};
  if (chain == lengths.size()) lengths.push_back(0);
  return {chain, ++lengths[chain]};
}

void Order::learn(Frontier over) {
  over.settle();
  known_.add(over.clock);
}

bool Order::is_over(Frontier& frontier) const {
  frontier.settle();
  return frontier.unplaced.empty() && known_.covers(frontier.clock);
}

}  // namespace clshadow::host
