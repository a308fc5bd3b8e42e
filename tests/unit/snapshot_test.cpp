#include <gtest/gtest.h>

#include <set>

#include "layer/objects/registry.h"
#include "layer/record/call_stacks.h"
#include "layer/snapshot/quota.h"
#include "shadow/model/finding.h"
#include "shadow/system/parallel.h"
#include "shadow/system/shareable.h"

namespace clshadow {
namespace {

TEST(Pages, EveryChangedBitShows) {
  std::string page(kPageBytes, '\0');
  EXPECT_EQ(hash_of_page(page), 0);
  EXPECT_EQ(hash_of_page(std::string_view(page).substr(0, 77)), 0);
  std::set<PageHash> seen{0};
  for (size_t bit = 0; bit < 8 * kPageBytes; bit += 509) {
    page[bit / 8] = static_cast<char>(1 << bit % 8);
    EXPECT_TRUE(seen.insert(hash_of_page(page)).second) << bit;
    page[bit / 8] = 0;
  }
}

TEST(Pages, APatchChangesOnlyItsOwnPagesAndLeavesTheBase) {
  const std::string before(40 * kPageBytes + 5, 'a');
  const Blob base = shareable(before, hashes_of(before));
  const std::vector<uint32_t> pages{3, 17};
  const Blob after = patched(base, pages, std::string(2 * kPageBytes, 'b'));
  EXPECT_EQ(base.view(), before);
  EXPECT_EQ(std::ranges::count(after.view(), 'b'), 2 * kPageBytes);
  EXPECT_EQ(differing_pages(base.hashes(), after.hashes()), pages);
  EXPECT_TRUE(std::ranges::equal(after.hashes(), hashes_of(after.view())));
}

TEST(Quotas, GiveAllOrNothingAndTakeSharesBack) {
  Quota quota(100);
  Quota::Share first = quota.take(60);
  EXPECT_FALSE(quota.take(41));
  EXPECT_TRUE(quota.take(40));
  first = {};
  EXPECT_EQ(quota.left(), 100);
}

TEST(Registries, BorrowWhatFindGivesWhenShortcutsCollide) {
  std::vector<int> objects(5000);
  Registry<int*, const size_t> registry;
  for (size_t i = 0; i < objects.size(); ++i)
    registry.add(&objects[i], std::make_shared<size_t>(i));
  for (size_t i = 0; i < objects.size(); i += 2) registry.release(&objects[i]);
  for (size_t i = 0; i < objects.size(); ++i) {
    const size_t* state = registry.borrow(&objects[i]);
    ASSERT_EQ(state ? *state : SIZE_MAX, i % 2 == 1 ? i : SIZE_MAX);
  }
}

TEST(Coverage, SaysHowRareAFaultCouldHaveBeenMissed) {
  EXPECT_EQ((KernelCoverage{10, 10}).could_miss(), 0);
  EXPECT_EQ((KernelCoverage{10, 0}).could_miss(), 1);
  EXPECT_NEAR((KernelCoverage{1'000'000, 300}).could_miss(), 0.01, 0.0001);
}

[[gnu::noinline]] void call_in_helper(CallStacks& stacks, std::vector<SharedCall>& calls) {
  calls.push_back(stacks.here("clFinish"));
}

TEST(CallStacks, TellCallersAtOneDepthApartEveryTime) {
  CallStacks stacks;
  std::vector<SharedCall> calls;
  while (calls.size() < 20) {
    call_in_helper(stacks, calls);
    call_in_helper(stacks, calls);
  }
  EXPECT_NE(calls[0], calls[1]);
  for (size_t i = 2; i < calls.size(); ++i) EXPECT_EQ(calls[i], calls[i % 2]);
}

}  // namespace
}  // namespace clshadow
