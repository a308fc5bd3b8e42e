#include "shadow/check/row_groups.h"

#include <gtest/gtest.h>

namespace clshadow {
namespace {

Launch in_tiles(uint64_t width) {
  return {.range = {.dimensions = 2, .global = {width, 512, 1}, .local = {16, 16, 1}}};
}

uint64_t row_of(const Launch& launch, const KernelFacts& facts = {}, uint64_t limit = 4096) {
  const std::optional<Range> rows = in_rows(launch, facts, limit);
  return rows ? volume(rows->local) : 0;
}

TEST(RowGroups, ARowDividesTheRangeAndFitsTheDevice) {
  EXPECT_EQ(row_of(in_tiles(4096)), 1024);
  EXPECT_EQ(row_of(in_tiles(1920)), 960);
  EXPECT_EQ(row_of(in_tiles(1920), {}, 256), 240);
  EXPECT_EQ(row_of(in_tiles(48)), 0);
  EXPECT_EQ(row_of(in_tiles(uint64_t{16} * 1031)), 0);
}

TEST(RowGroups, AKernelThatCouldTellKeepsItsGroups) {
  for (const KernelFacts& facts : std::vector<KernelFacts>{{.locals = {{}}},
                                                           {.prints = true},
                                                           {.has_barriers = true},
                                                           {.has_atomics = true},
                                                           {.group_uses = {Place()}}})
    EXPECT_EQ(row_of(in_tiles(4096), facts), 0);
  Launch with_local = in_tiles(4096);
  with_local.arguments = {{.kind = Argument::Kind::local}};
  EXPECT_EQ(row_of(with_local), 0);
}

// How many of 1,000 launches are replayed in rows. The first run of each kind takes 0.5 s.
int runs_in_rows(Seconds as_given, Seconds rows) {
  RowTrial trial;
  int runs = 0;
  for (int launch = 0; launch < 1000; ++launch) {
    if (trial.wants_rows())
      trial.note_in_rows(runs++ == 0 ? Seconds(0.5) : rows);
    else
      trial.note_as_given(launch == 0 ? Seconds(0.5) : as_given);
  }
  return runs;
}

TEST(RowGroups, RowsAreTriedOnceABuildIsPaidForAndKeptIfQuicker) {
  constexpr Seconds kTime{1.0 / 64};
  EXPECT_EQ(runs_in_rows(kTime / 64, kTime / 128), 0);
  EXPECT_EQ(runs_in_rows(kTime, kTime / 2), 1000 - 33);
  EXPECT_EQ(runs_in_rows(kTime, kTime * 1.01), 32);
  EXPECT_EQ(runs_in_rows(kTime, kTime * 64), 2);
}

TEST(RowGroups, ATrialIsOverOnlyOnceBothWaysHaveBeenTimed) {
  RowTrial trial;
  while (!trial.wants_rows()) trial.note_as_given(Seconds(0.01));
  for (int run = 0; run < 32; ++run) {
    EXPECT_FALSE(trial.is_over());
    trial.note_in_rows(Seconds(0.001));
  }
  EXPECT_TRUE(trial.is_over() && trial.wants_rows());
}

}  // namespace
}  // namespace clshadow
