#include <gtest/gtest.h>

#include "shadow/check/host/poison.h"
#include "shadow/check/host/races.h"
#include "shadow/check/host/unwritten.h"
#include "shadow/check/tally.h"

namespace clshadow::host {
namespace {

Use use_of_bytes(Use::Kind kind, uint64_t storage, uint64_t first, uint64_t size) {
  return {kind, std::make_shared<MemoryObject>(MemoryObject{storage, storage, 0, 1000}),
          Area::of(first, size)};
}

struct Racing : testing::Test, HostServices {
  void report(HostFault fault) override { faults.push_back(fault.headline); }
  void note_gap(HostGap gap) override { gaps.push_back(gap); }
  void trace(Command& /*launch*/, const Call& /*other*/) override {}

  // Each queue is a chain, and nothing orders one against another.
  void enqueue(uint32_t queue, Use::Kind kind, uint64_t first, uint64_t size,
               std::vector<Touch> touches = {}) {
    auto command = std::make_shared<Command>();
    command->call = std::make_shared<Call>(Call{"call"});
    command->queue = queue;
    command->may_meet_others = true;
    command->after = clocks.at(queue);
    command->tick = {queue, ++counts.at(queue)};
    clocks.at(queue).add(command->tick);
    command->uses = {use_of_bytes(kind, 0, first, size)};
    if (!touches.empty()) command->untraced.reset();
    command->touches = std::move(touches);
    races.check(command);
  }

  Races races{*this};
  std::array<VectorClock, 2> clocks;
  std::array<uint64_t, 2> counts{};
  std::vector<std::string> faults;
  std::vector<HostGap> gaps;
};

TEST_F(Racing, AReadDoesNotHideAnEarlierWrite) {
  enqueue(0, Use::Kind::write, 0, 100);
  for (size_t i = 0; i < 2 * Races::kMostUses; ++i) enqueue(0, Use::Kind::read, 0, 100);
  enqueue(1, Use::Kind::read, 100, 10);
  EXPECT_TRUE(faults.empty());
  enqueue(1, Use::Kind::read, 96, 10);
  EXPECT_EQ(faults, std::vector<std::string>{"call on queue 1 reads bytes 96-99 of buffer 0, which "
                                             "call on queue 0 writes, and nothing orders the two"});
  EXPECT_TRUE(gaps.empty());
}

TEST_F(Racing, AForgottenCommandIsAGapUntilItIsOver) {
  for (size_t i = 0; i <= Races::kMostUses; ++i) enqueue(0, Use::Kind::write, i, 1);
  enqueue(1, Use::Kind::read, 0, 1);
  clocks[1].add(clocks[0]);
  enqueue(1, Use::Kind::read, 0, 1);
  EXPECT_TRUE(faults.empty());
  EXPECT_EQ(gaps, std::vector{HostGap::too_concurrent});
}

TEST_F(Racing, ALaunchOfUnknownTouchesIsAGapAndNoFault) {
  enqueue(0, Use::Kind::argument, 0, 100);
  enqueue(1, Use::Kind::write, 0, 100);
  EXPECT_TRUE(faults.empty());
  EXPECT_EQ(gaps, std::vector{HostGap::launch_not_recorded});
}

TEST_F(Racing, AtomicsRaceOnlyWithOtherAccesses) {
  const std::vector<Touch> counting{{0, Step::Action::atomic, ByteSet({0, 4})}};
  enqueue(0, Use::Kind::argument, 64, 100, counting);
  enqueue(1, Use::Kind::argument, 64, 100, counting);
  enqueue(1, Use::Kind::read, 0, 64);
  EXPECT_TRUE(faults.empty());
  enqueue(1, Use::Kind::read, 64, 4);
  EXPECT_EQ(faults.size(), 1);
}

TEST(UnwrittenBytes, FollowACopyWithinOneBuffer) {
  const Use whole = use_of_bytes(Use::Kind::read, 0, 0, 1000);
  Unwritten unwritten;
  unwritten.add(whole.object);
  unwritten.mark_written(use_of_bytes(Use::Kind::write, 0, 10, 990));
  Command copy;
  copy.kind = HostCommand::Kind::copy;
  copy.uses = {use_of_bytes(Use::Kind::read, 0, 5, 20), use_of_bytes(Use::Kind::write, 0, 100, 20)};
  unwritten.follow(copy);
  EXPECT_EQ(unwritten.within(whole).text(), "bytes 0-9, 100-104");
  unwritten.mark_written(whole);
  EXPECT_EQ(unwritten.of(0), nullptr);
}

TEST(Fillings, TellWrittenCopiedAndComputedBytesApart) {
  const auto output = [](uint32_t word) { return Memory{Blob(std::string(bytes_of(word)))}; };
  const PoisonEffect effect =
      effect_of({output(0x01000045), output(0x008a4545), output(0x00feff45)},
                {View{.size = 4, .type = scalar_type(Scalar::u8)}});
  EXPECT_EQ(effect.copied[0], ByteSet({1, 2}));
  EXPECT_EQ(effect.computed[0], ByteSet({2, 4}));
}

TEST(Fillings, FindTheFixedBitsOfAByteWhoseOthersAreLeft) {
  const auto output = [](uint16_t pair) { return Memory{Blob(std::string(bytes_of(pair)))}; };
  // The first byte has 0b10 packed into its top, and the second is doubled.
  const PoisonEffect effect = effect_of({output(0x0080), output(0x8a85), output(0xfebf)},
                                        {View{.size = 2, .type = scalar_type(Scalar::u8)}});
  EXPECT_EQ(effect.computed[0], ByteSet({0, 2}));
  for (size_t bit = 0; bit < effect.fixed.size(); ++bit)
    EXPECT_EQ(effect.fixed.at(bit)[0], bit < 6 ? ByteSet() : ByteSet({0, 1})) << bit;
}

TEST(Tallies, ABlamedLaunchDivergesOnceWhicheverComesFirst) {
  Ledger ledger{};
  Summary summary;
  Tally tally(ledger, summary);
  tally.count("k", 0, {Verdict::Kind::inconclusive, Doubt::shadow_disputed});
  ledger.skip(Skip::no_shadow);
  for (int twice = 0; twice < 2; ++twice) {
    tally.blame({0, "k"});
    tally.blame({1, "k"});
    tally.blame({.number = 2, .kernel = "k", .skip = Skip::no_shadow});
  }
  tally.count("k", 1, {});
  tally.count("k", 1 + Tally::kRemembered, {});
  EXPECT_EQ(ledger.diverged, 3);
  EXPECT_EQ(ledger.matched, 1);
  EXPECT_EQ(ledger.inconclusive + ledger.skipped.at(static_cast<size_t>(Skip::no_shadow)), 0);
  EXPECT_TRUE(summary.inconclusive_reasons.empty());
  EXPECT_EQ(summary.kernels["k"], 4);
}

}  // namespace
}  // namespace clshadow::host
