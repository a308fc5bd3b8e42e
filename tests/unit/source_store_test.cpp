#include "layer/sources/source_store.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "shadow/system/files.h"

namespace clshadow {
namespace {

// Release 0.1 stored this entry when an application fetched program.bin. Never make them again.
TEST(SourceStore, AnEntryOfTheFirstReleaseIsFound) {
  const fs::path release = TEST_DATA "/release-0.1";
  std::string cache = testing::TempDir() + "clshadow-store-XXXXXX";
  ASSERT_TRUE(mkdtemp(cache.data()));
  fs::copy(release / "clshadow", cache + "/clshadow", fs::copy_options::recursive);
  const std::string binary = read_file(release / "program.bin").value_or("");

  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread is running
  setenv("XDG_CACHE_HOME", cache.c_str(), 1);
  const auto known = recall_source(binary);
  const auto unknown = recall_source(binary + '\0');
  unsetenv("XDG_CACHE_HOME");
  // NOLINTEND(concurrency-mt-unsafe)
  fs::remove_all(cache);

  ASSERT_TRUE(known);
  EXPECT_TRUE(known->units.at(0).source.starts_with("__kernel void bump(__global int* data)"));
  EXPECT_FALSE(unknown);
}

}  // namespace
}  // namespace clshadow
