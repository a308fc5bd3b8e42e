#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "shadow/compare/describe_mismatch.h"
#include "shadow/compare/envelope.h"
#include "shadow/compare/pixel_type.h"
#include "shadow/compare/reordering.h"

namespace clshadow {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <class T>
Memory memory_of(const std::vector<T>& values) {
  return {
      Blob(std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)))};
}

View view_over(const Memory& memory, ElementType type, const Rule* rule = nullptr) {
  return {.name = "data", .size = memory[0].size(), .type = std::move(type), .rule = rule};
}

bool floats_agree(float a, float b, const Leniency& leniency, const Rule* rule = nullptr) {
  // Among equal values, so that the vectorised test sees the pair too.
  std::vector<float> first(100, 2.5F);
  std::vector<float> second = first;
  first[37] = a;
  second[37] = b;
  const Memory memory = memory_of(first);
  return Comparison{{view_over(memory, scalar_type(Scalar::f32), rule)}, leniency}
      .compare(memory, memory_of(second))
      .empty();
}

float ulps_above(float value, int ulps) {
  return ulps == 0 ? value : ulps_above(std::nextafter(value, kInfinity), ulps - 1);
}

TEST(Compare, ALargeViewGivesEachDifferenceOnceAndInOrder) {
  const ElementType triple{
      .size = 12,
      .slots = {{".a", 0, Scalar::i32}, {".b", 4, Scalar::i32}, {".c", 8, Scalar::i32}}};
  const Memory zeros = memory_of(std::vector<int>(size_t{3} * 700'001));
  const Memory ones = memory_of(std::vector<int>(size_t{3} * 700'001, 1));
  const Values all = Comparison{{view_over(zeros, triple)}, {}}.compare(zeros, ones).by_view[0];
  ASSERT_EQ(all.size(), zeros[0].size() / 4);
  for (size_t i = 0; i < all.size(); ++i)
    ASSERT_TRUE(all[i].offset == 4 * i && all[i].slot == i % 3) << i;
}

TEST(Compare, FloatsMayDifferByAFewUlp) {
  EXPECT_TRUE(floats_agree(1.5F, ulps_above(1.5F, 4), {.ulps = 4}));
  EXPECT_FALSE(floats_agree(1.5F, ulps_above(1.5F, 5), {.ulps = 4}));
  EXPECT_FALSE(floats_agree(1.5F, ulps_above(1.5F, 1), {}));
}

TEST(Compare, SpecialValuesFollowTheOptions) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  EXPECT_TRUE(floats_agree(kNan, -kNan, {.ulps = 4}));
  EXPECT_FALSE(floats_agree(kNan, 1, {.ulps = 4}));
  EXPECT_FALSE(floats_agree(kLargest, kInfinity, {.ulps = 4}));
  EXPECT_FALSE(floats_agree(kNan, 1, {.ulps = 4, .finite_only = true}));
  EXPECT_TRUE(floats_agree(kNan, kInfinity, {.ulps = 4, .finite_only = true}));
  EXPECT_FALSE(floats_agree(0.0F, -0.0F, {.ulps = 4}));
  EXPECT_TRUE(floats_agree(0.0F, -0.0F, {.ulps = 4, .ignores_zero_sign = true}));
  EXPECT_TRUE(floats_agree(0x1p-149F, 0x1p-126F, {.ulps = 4, .flushes_floats = true}));
  EXPECT_FALSE(floats_agree(1e-40F, 0, {.ulps = 4}));
  EXPECT_TRUE(floats_agree(1e-40F, 0, {.ulps = 4, .flushes_floats = true}));
}

TEST(Compare, SmallIntegersStoredAsFloatsAreExact) {
  EXPECT_FALSE(floats_agree(std::bit_cast<float>(5), std::bit_cast<float>(6),
                            {.ulps = 4, .flushes_floats = true}));
}

TEST(Compare, ARuleReplacesTheDefault) {
  const Rule exact{.exact = true};
  const Rule absolute{.absolute = 0.1};
  const Rule relative{.relative = 0.01};
  const Rule ulp{.ulp = 100};
  EXPECT_FALSE(floats_agree(1, ulps_above(1, 1), {.ulps = 4}, &exact));
  EXPECT_TRUE(floats_agree(1, 1.09F, {}, &absolute));
  EXPECT_FALSE(floats_agree(1, 1.11F, {}, &absolute));
  EXPECT_TRUE(floats_agree(1000, 1009, {}, &relative));
  EXPECT_FALSE(floats_agree(1000, 1011, {}, &relative));
  EXPECT_TRUE(floats_agree(1, ulps_above(1, 100), {}, &ulp));
  EXPECT_FALSE(floats_agree(1, ulps_above(1, 101), {}, &ulp));
}

TEST(Compare, AnUnorderedRuleComparesTheElementsAsASet) {
  const Rule unordered{.unordered = true};
  const Memory memory = memory_of<int>({1, 2, 3, 4});
  const Comparison pairs{{view_over(memory, vector_type(Scalar::i32, 2), &unordered)}, {}};
  EXPECT_TRUE(pairs.compare(memory, memory_of<int>({3, 4, 1, 2})).empty());
  EXPECT_FALSE(pairs.compare(memory, memory_of<int>({3, 2, 1, 4})).empty());
}

TEST(Compare, TheFourthLaneOfAThreeVectorIsNoValue) {
  const Memory memory = memory_of<int>({1, 2, 3, 4, 5, 6, 7, 8});
  const Memory other = memory_of<int>({1, 2, 3, 9, 5, 6, 0, 9});
  const Comparison comparison{{view_over(memory, vector_type(Scalar::i32, 3))}, {}};
  const auto buffers =
      describe_mismatch(comparison, comparison.compare(other, memory), other, memory);
  ASSERT_EQ(buffers.size(), 1);
  ASSERT_EQ(buffers[0].first.size(), 1);
  EXPECT_EQ(buffers[0].first[0].path, "data[1].z");
  EXPECT_EQ(buffers[0].first[0].primary, "0");
  EXPECT_EQ(buffers[0].first[0].shadow, "7");
}

TEST(Compare, LargeIntegersAreExact) {
  const Memory memory = memory_of<uint64_t>({UINT64_MAX});
  EXPECT_FALSE((Comparison{{view_over(memory, scalar_type(Scalar::u64))}, {.ulps = 4}}
                    .compare(memory, memory_of<uint64_t>({UINT64_MAX - 1}))
                    .empty()));
}

TEST(Compare, PackedChannelsMayEachRoundEitherWay) {
  const Memory memory = memory_of<uint16_t>({0b01000'001000'01000});
  const Comparison pixels{{view_over(memory, pixel_type({0, 0x10B4, 0x10D4, 2}))}, {}};  // RGB, 565
  EXPECT_TRUE(pixels.compare(memory, memory_of<uint16_t>({0b01001'000111'01000})).empty());
  EXPECT_EQ(pixels.compare(memory, memory_of<uint16_t>({0b01000'001010'01000})).count(), 1);
}

TEST(Envelope, ExplainsOnlyWhatMovesAsFar) {
  const Memory reference = memory_of<float>({1, 1, 1});
  const Memory candidate = memory_of<float>({1.002F, 1.002F, 1.002F});
  const View view = view_over(reference, scalar_type(Scalar::f32));
  Envelope envelope(view, {{0, 0}, {4, 0}, {8, 0}}, candidate[0].view(), reference[0].view());
  envelope.widen(memory_of<float>({0.999F, 1.0001F, 1})[0].view());
  ASSERT_EQ(envelope.unexplained().size(), 2);
  EXPECT_EQ(envelope.unexplained()[0].offset, 4);
}

TEST(Reordering, AnElementMustStayInItsBucket) {
  const Memory reference = memory_of<int>({1, 2, 3, 4});
  const View view = view_over(reference, scalar_type(Scalar::i32));
  Reordering reordering(view, reference);
  reordering.add(memory_of<int>({2, 1, 4, 3}));
  const Values all{{0, 0}, {4, 0}, {8, 0}, {12, 0}};
  EXPECT_TRUE(reordering.only_permutes());
  EXPECT_TRUE(reordering.misplaced(all, memory_of<int>({1, 2, 4, 3})).empty());
  EXPECT_EQ(reordering.misplaced(all, memory_of<int>({1, 3, 2, 4})).size(), 2);
  EXPECT_FALSE(reordering.has_same_elements(memory_of<int>({1, 1, 3, 4})));
}

}  // namespace
}  // namespace clshadow
