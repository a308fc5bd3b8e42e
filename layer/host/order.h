#pragma once

#include <functional>
#include <memory>
#include <span>

#include "shadow/model/journal.h"

// The order that the application has asked for, whatever order the driver takes.
namespace clshadow::host {

// A command or a user event. It is placed once all that it waits for is, which only a user event
// that has not been set can put off.
struct Point {
  Point() = default;
  Point(const Point&) = delete;
  Point& operator=(const Point&) = delete;
  ~Point();

  bool is_placed = false;
  bool is_cancelled = false;
  // What is over before it starts.
  VectorClock after;
  // Its count is 0 if it does no work, or no chain was free.
  Tick tick;

  // These are for `Order` until it is placed.
  bool does_work = false;
  size_t unplaced_waits = 0;
  std::vector<std::shared_ptr<Point>> dependants;
  std::function<void(const Point&)> on_placed;
};

using SharedPoint = std::shared_ptr<Point>;

// Some points, and all that comes before them.
struct Frontier {
  VectorClock clock;
  std::vector<SharedPoint> unplaced;
  // Something that was waited for by name has been cancelled.
  bool is_cancelled = false;

  void add(const SharedPoint& point);
  // Moves the points that have been placed since into the clock.
  void settle();
};

struct QueueOrder {
  bool in_order = true;
  Frontier all;
  Frontier last_barrier;
  uint32_t last_chain = 0;
};

// All host threads share one timeline, since the layer cannot see their locks: what any thread has
// waited for comes before every call that starts later.
class Order {
 public:
  // A marker and a barrier do no work. With no wait list, they wait for their whole queue.
  enum class Role : uint8_t { work, marker, barrier };
  static constexpr size_t kMostChains = 256;

  // What a command comes after. Ask when its call starts, since a call that blocks can return after
  // later ones. A null among `waits` is an unknown event, which may stand for anything so far.
  Frontier before(QueueOrder& queue, std::span<const SharedPoint> waits, Role role) const;
  // For a command that the driver has taken. `on_placed` is called now or from `set`.
  SharedPoint add(QueueOrder& queue, Frontier before, Role role,
                  std::function<void(const Point&)> on_placed);
  // A user event starts as a new Point.
  void set(const SharedPoint& user_event, bool cancels);

  // The host has seen that these are over.
  void learn(Frontier over);
  [[nodiscard]] bool is_over(const Tick& tick) const { return known_.covers(tick); }
  [[nodiscard]] bool is_over(Frontier& frontier) const;

 private:
  void place(SharedPoint first);
  Tick next_tick(const VectorClock& after, uint32_t preferred_chain);

  VectorClock everything_;
  VectorClock known_;
};

}  // namespace clshadow::host
