#include <gtest/gtest.h>

#include <bitset>
#include <random>

#include "shadow/model/byte_set.h"
#include "shadow/system/heap/block_table.h"

namespace clshadow {
namespace {

using ByteBits = std::bitset<256>;

ByteSet set_of(const ByteBits& bits) {
  ByteSet set;
  for (uint64_t i = 0; i < bits.size(); ++i)
    if (bits[i]) set.append({i, i + 1});
  return set;
}

TEST(ByteSets, AgreeWithBitsOnRandomSets) {
  std::minstd_rand random(2);  // NOLINT(cert-msc*): the same sets every time
  const auto some_bits = [&] {
    ByteBits bits;
    for (size_t n = random() % 8; n > 0; --n)
      bits |= ~ByteBits() >> (216 + random() % 40) << random() % 256;
    return bits;
  };
  for (int round = 0; round < 500; ++round) {
    const ByteBits a = some_bits();
    const ByteBits b = some_bits();
    ByteSet rest = set_of(a);
    rest.remove(set_of(b));
    ASSERT_EQ(rest, set_of(a & ~b));
    ASSERT_EQ(set_of(a).within(set_of(b)), set_of(a & b));
    ASSERT_EQ(set_of(a).united_with(set_of(b)), set_of(a | b));
  }
}

TEST(Areas, ColumnsInterleaveWithoutOverlapping) {
  const Area left{0, {8, 3, 2}, 16, 64};
  EXPECT_EQ(left.bytes().text(), "bytes 0-7, 16-23, 32-39 and 3 more ranges");
  EXPECT_FALSE(left.overlaps({8, {8, 3, 2}, 16, 64}));
  EXPECT_TRUE(left.overlaps({7, {8, 3, 2}, 16, 64}));
  EXPECT_EQ(left.positions_of(ByteSet({20, 66})), ByteSet({12, 26}));
  EXPECT_TRUE(left.ends_by(104));
  EXPECT_FALSE(left.ends_by(103));
  EXPECT_FALSE((Area{0, {8, UINT64_MAX / 8, 1}, 16}).ends_by(UINT64_MAX));
}

TEST(HeapBlocks, AreFoundFromAnyOfTheirBytesUntilFreed) {
  static BlockTable table;
  // The largest crosses from one leaf into the next.
  constexpr uintptr_t kStart = (uintptr_t{1} << 40) - 4096 + 16;
  for (const uint64_t size : {1, 16, 1024, 1025, 1 << 19, (1 << 19) + 1, 100 << 20}) {
    table.add({kStart, size});
    EXPECT_EQ(table.find(kStart, false).size, size);
    EXPECT_EQ(table.find(kStart + size - 1, true).start, kStart) << size;
    EXPECT_EQ(table.find(kStart + size, false).size, 0);
    EXPECT_EQ(table.find(kStart - 1, false).size, 0);
    EXPECT_TRUE(table.remove(kStart).is_watched);
    EXPECT_EQ(table.find(kStart, false).size, 0);
  }
}

}  // namespace
}  // namespace clshadow
