#include <gtest/gtest.h>

#include <set>

#include "shadow/diagnose/kernel/simulator_log.h"
#include "shadow/diagnose/kernel/sweep.h"
#include "shadow/diagnose/locate/group_pattern.h"
#include "shadow/diagnose/verdict.h"
#include "shadow/replay/kernel_model.h"

namespace clshadow {
namespace {

Evidence against_the_driver() {
  return {.symptom = Evidence::Symptom::outputs_differ,
          .kernel_audited = true,
          .primary_repeats = Answer::yes,
          .shadow_confirmed = Answer::yes};
}

TEST(KernelModel, SourceThatOnlyTheNewestVersionTakesIsBuiltAsThat) {
  const auto options_for = [](const char* source, const char* options) {
    const Device device{.version = "OpenCL 3.0 CUDA"};
    const KernelModel model({.kernel = "k",
                             .program = program_of({source, options}),
                             .primary = std::make_shared<Device>(device)},
                            device);
    return model.portable()->units[0].options;
  };
  const char* newest = "__kernel void k() { work_group_barrier(CLK_LOCAL_MEM_FENCE); }";
  EXPECT_TRUE(options_for(newest, "").starts_with("-cl-std=CL3.0"));
  EXPECT_TRUE(options_for(newest, "-cl-std=CL1.2").starts_with("-cl-std=CL1.2"));
  EXPECT_TRUE(options_for("__kernel void k() {}", "").starts_with("-cl-std=CL1.2"));
}

TEST(Verdict, AFewValuesAmongReorderedOnesMustGoWrongAgain) {
  Evidence evidence = against_the_driver();
  evidence.may_be_a_rare_order = true;
  EXPECT_EQ(reach_verdict(evidence).cause, Cause::miscompile);
  evidence.primary_repeats = Answer::no;
  EXPECT_EQ(reach_verdict(evidence).doubt, Doubt::atomic_order);
}

TEST(Verdict, TheDriverIsBlamedOnlyOnAllThreeGrounds) {
  EXPECT_EQ(reach_verdict(against_the_driver()).cause, Cause::miscompile);
  std::vector<Evidence> weaker(3, against_the_driver());
  weaker[0].kernel_audited = false;
  weaker[1].primary_repeats = Answer::not_asked;
  weaker[2].shadow_confirmed = Answer::not_asked;
  for (const Evidence& evidence : weaker) {
    EXPECT_EQ(reach_verdict(evidence).kind, Verdict::Kind::finding);
    EXPECT_EQ(reach_verdict(evidence).cause, Cause::unknown);
  }
}

TEST(Verdict, AFaultInTheKernelComesFirst) {
  Evidence evidence = against_the_driver();
  evidence.faults = {{.cause = Cause::data_race}, {.cause = Cause::out_of_bounds}};
  EXPECT_EQ(reach_verdict(evidence).cause, Cause::out_of_bounds);
}

TEST(Verdict, AnotherWriterOrAWrongShadowIsNoFinding) {
  Evidence evidence = against_the_driver();
  evidence.contended = true;
  EXPECT_EQ(reach_verdict(evidence).kind, Verdict::Kind::finding);
  evidence.primary_repeats = Answer::no;
  EXPECT_EQ(reach_verdict(evidence).kind, Verdict::Kind::inconclusive);
  evidence.shadow_confirmed = Answer::no;
  EXPECT_EQ(reach_verdict(evidence).kind, Verdict::Kind::matched);
}

TEST(Patterns, OfGroups) {
  const Triple grid{4, 4, 1};
  EXPECT_EQ(group_pattern({{3, 3, 0}}, grid, 16), "only the last group");
  EXPECT_EQ(group_pattern({{1, 2, 0}}, grid, 16), "one group");
  EXPECT_EQ(group_pattern({{3, 0, 0}, {3, 2, 0}}, grid, 16), "only groups on the edge x = 3");
  EXPECT_EQ(group_pattern({{3, 3, 0}}, grid, 5), "1 of the 5 groups examined");
}

TEST(Patterns, OfWorkItems) {
  EXPECT_EQ(item_pattern({8, 9, 10, 11, 12, 13, 14, 15}, {16, 1, 1}), "only from local id 8 up");
  EXPECT_EQ(item_pattern({14, 15}, {16, 1, 1}), "");
}

TEST(Sweep, WithNoTimeStillCoversTheCorners) {
  std::set<Triple> seen;
  const uint64_t covered = sweep({100, 50, 1}, {{7, 7, 0}}, Seconds(0), [&](const Box& box) {
    seen.insert(box.first);
    return 0.5;
  });
  EXPECT_EQ(covered, seen.size());
  for (const Triple& group :
       {Triple{0, 0, 0}, Triple{99, 0, 0}, Triple{0, 49, 0}, Triple{99, 49, 0}, Triple{7, 7, 0}})
    EXPECT_TRUE(seen.contains(group));
}

TEST(Sweep, CoversEachGroupWhenThereIsTime) {
  uint64_t run = 0;
  const auto count = [&](const Box& box) {
    run += volume(box.count);
    return 0.01 * static_cast<double>(volume(box.count));
  };
  EXPECT_EQ(sweep({30, 7, 3}, {}, Seconds(1000), count), 630);
  EXPECT_EQ(run, 630 + 27);
}

TEST(SimulatorLog, ReadsARace) {
  const SimulatorLog log = read_simulator_log(
      "\nUninitialized value\n\tAt line 2 (column 1) of input.cl:\n\n"
      "Read-write data race at local memory address 0x10\n\tKernel: k\n\t\n"
      "\tFirst entity:  Global(1,0,0) Local(1,0,0) Group(0,0,0)\n\tAt line 41 (column 3) of "
      "a.h:\n\t\n"
      "\tSecond entity: Global(0,0,0) Local(0,0,0) Group(0,0,0)\n\tAt line 9 (column 3) of "
      "input.cl:\n");
  ASSERT_EQ(log.reports.size(), 1);
  EXPECT_EQ(log.reports[0].cause, Cause::data_race);
  EXPECT_EQ(log.reports[0].places, (std::vector<Place>{{41, "a.h"}, {9, ""}}));
  EXPECT_EQ(log.reports[0].work_items.at(1), "Global(0,0,0) Local(0,0,0)");
  EXPECT_FALSE(log.gave_up);
}

}  // namespace
}  // namespace clshadow
