#include "shadow/compare/printed.h"

#include <gtest/gtest.h>

namespace clshadow {
namespace {

bool prints_agree(std::string_view a, std::string_view b,
                  const PrintingRules& rules = {.rounds = true}) {
  return compare_printed(a, b, rules).empty();
}

TEST(Printed, LinesComeInAnyOrderButEachCounts) {
  EXPECT_TRUE(prints_agree("a 1\nb 2\na 1\n", "b 2\na 1\na 1\n"));
  EXPECT_FALSE(prints_agree("a 1\nb 2\n", "b 2\na 1\na 1\n"));
  EXPECT_FALSE(prints_agree("1 2\n3 4\n", "1 4\n3 2\n"));
}

TEST(Printed, NumbersAreValues) {
  EXPECT_TRUE(prints_agree("x 0.333333\n", "x  0.333334\n"));
  EXPECT_TRUE(prints_agree("1 -nan 1e+10\n", "0.999999 NAN 1.0e+010\n"));
  EXPECT_TRUE(prints_agree("0x1.8p+1\n", "0x3p+0\n"));
  EXPECT_FALSE(prints_agree("x 0.333333\n", "x 0.333343\n"));
  EXPECT_FALSE(prints_agree("18446744073709551615\n", "18446744073709551614\n"));
  EXPECT_FALSE(prints_agree("1e5f\n", "2e5f\n"));
  EXPECT_FALSE(prints_agree("inf\n", "-inf\n"));
}

TEST(Printed, AddressesAreIgnoredOnlyWhereTheKernelPrintsThem) {
  EXPECT_TRUE(prints_agree("at 0x7f00 3\n", "at (nil) 3\n", {.has_addresses = true}));
  EXPECT_FALSE(prints_agree("at 0x7f00 3\n", "at 0x10 4\n", {.has_addresses = true}));
  EXPECT_FALSE(prints_agree("at 0x7f00\n", "at 0x10\n"));
}

TEST(Printed, PartsOfLinesMayInterleave) {
  EXPECT_TRUE(prints_agree("a 1 a 2 \n\n", "a 1 \na 2 \n", {.splits_lines = true}));
  EXPECT_FALSE(prints_agree("a 1 a 3 \n\n", "a 1 \na 2 \n", {.splits_lines = true}));
}

TEST(Printed, ASampleWidensOnlyItsOwnNumber) {
  const std::vector<std::string> samples{"1.010 5.000\n"};
  EXPECT_TRUE(compare_printed("1.020 5.000\n", "1.000 5.000\n", {true}, samples).empty());
  const auto differences = compare_printed("1.000 5.020\n", "1.000 5.000\n", {true}, samples);
  ASSERT_EQ(differences.size(), 1);
  EXPECT_EQ(differences[0].primary, "1.000 5.020");
  EXPECT_EQ(differences[0].shadow, "1.000 5.000");
}

}  // namespace
}  // namespace clshadow
