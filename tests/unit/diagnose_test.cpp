#include <gtest/gtest.h>

#include "shadow/diagnose/locate/group_pattern.h"
#include "shadow/replay/kernel_model.h"

namespace clshadow {
namespace {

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

}  // namespace
}  // namespace clshadow
