#include "layer/host/order.h"

#include <gtest/gtest.h>

#include <random>

namespace clshadow::host {
namespace {

using Role = Order::Role;

struct Ordering : testing::Test {
  SharedPoint add(QueueOrder& queue, const std::vector<SharedPoint>& waits = {},
                  Role role = Role::work) {
    return order.add(queue, order.before(queue, waits, role), role, nullptr);
  }
  void wait_for(const SharedPoint& point) {
    Frontier over;
    over.add(point);
    order.learn(over);
  }
  static bool precedes(const SharedPoint& a, const SharedPoint& b) {
    return b->after.covers(a->tick);
  }

  Order order;
  QueueOrder one;
  QueueOrder two;
  QueueOrder loose{.in_order = false};
};

TEST_F(Ordering, OnlyAnInOrderQueueOrdersItsOwnCommands) {
  const auto a = add(one);
  const auto b = add(loose);
  EXPECT_TRUE(precedes(a, add(one)));
  EXPECT_FALSE(precedes(a, add(two)));
  EXPECT_FALSE(precedes(b, add(loose)));
}

TEST_F(Ordering, AnEventOrdersAllBeforeItAndNothingAfter) {
  const auto before = add(one);
  const auto event = add(one);
  const auto after = add(one);
  add(two, {event});
  const auto later = add(two);
  EXPECT_TRUE(precedes(before, later));
  EXPECT_FALSE(precedes(after, later));
}

TEST_F(Ordering, ABarrierHoldsItsQueueAndAMarkerDoesNot) {
  const auto a = add(loose);
  const auto b = add(loose);
  const auto marker = add(loose, {}, Role::marker);
  EXPECT_FALSE(precedes(a, add(loose)));
  EXPECT_TRUE(precedes(a, add(one, {marker})));
  add(loose, {a}, Role::barrier);
  const auto c = add(loose);
  EXPECT_TRUE(precedes(a, c));
  EXPECT_FALSE(precedes(b, c));
  add(loose, {}, Role::barrier);
  EXPECT_TRUE(precedes(b, add(loose)));
}

TEST_F(Ordering, AWaitOrdersOnlyLaterCalls) {
  const auto a = add(one);
  Frontier begun_earlier = order.before(two, {}, Role::work);
  wait_for(a);
  EXPECT_TRUE(order.is_over(a->tick));
  EXPECT_FALSE(precedes(a, order.add(two, std::move(begun_earlier), Role::work, nullptr)));
  EXPECT_TRUE(precedes(a, add(loose)));
}

TEST_F(Ordering, AUserEventCarriesWhatTheHostKnewWhenItWasSet) {
  const auto gate = std::make_shared<Point>();
  const auto held = add(two, {gate});
  const auto awaited = add(one);
  const auto other = add(loose);
  EXPECT_FALSE(held->is_placed);
  wait_for(awaited);
  order.set(gate, false);
  EXPECT_TRUE(precedes(awaited, held));
  EXPECT_FALSE(precedes(other, held));
}

TEST_F(Ordering, CancellingReachesAllThatWaited) {
  const auto gate = std::make_shared<Point>();
  const auto second = add(two, {add(one, {gate})});
  order.set(gate, true);
  EXPECT_TRUE(second->is_cancelled);
  EXPECT_FALSE(add(loose)->is_cancelled);
}

TEST_F(Ordering, ClocksStayShortHoweverManyQueuesComeAndGo) {
  for (int i = 0; i < 10'000; ++i) {
    QueueOrder brief;
    wait_for(add(brief));
  }
  EXPECT_EQ(add(one)->after.counts.size(), 1);
}

TEST_F(Ordering, TooManyUnorderedCommandsGetNoPlace) {
  for (size_t i = 0; i < Order::kMostChains; ++i) EXPECT_EQ(add(loose)->tick.count, 1);
  EXPECT_EQ(add(loose)->tick.count, 0);
}

TEST_F(Ordering, ClocksAgreeWithReachabilityInRandomPrograms) {
  std::minstd_rand random(1);  // NOLINT(cert-msc*): the same programs every time
  const std::array queues{&one, &two, &loose};
  std::vector<SharedPoint> points;
  std::vector<std::set<size_t>> earlier;
  std::array<std::set<size_t>, 2> in_queue;
  std::set<size_t> awaited;
  const auto take_in = [&](std::set<size_t>& set, size_t point) {
    set.insert(point);
    set.insert(earlier[point].begin(), earlier[point].end());
  };
  for (size_t i = 0; i < 400; ++i) {
    const size_t queue = random() % queues.size();
    std::set<size_t> expected = awaited;
    if (queue < 2) expected.merge(in_queue.at(queue));
    std::vector<SharedPoint> waits;
    for (size_t n = i > 0 ? random() % 3 : 0; n > 0; --n) {
      const size_t event = random() % i;
      waits.push_back(points[event]);
      take_in(expected, event);
    }
    points.push_back(add(*queues.at(queue), waits));
    earlier.push_back(expected);
    if (queue < 2) take_in(in_queue.at(queue), i);
    for (size_t j = 0; j < i; ++j) ASSERT_EQ(precedes(points[j], points[i]), expected.contains(j));
    if (const size_t event = random() % (8 * i + 1); event <= i) {
      wait_for(points[event]);
      take_in(awaited, event);
    }
  }
}

}  // namespace
}  // namespace clshadow::host
