#include "layer/snapshot/known_hashes.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <random>

#include "shadow/system/mapping.h"
#include "shadow/system/memory_file.h"
#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

class KnownHashesTest : public testing::Test {
 protected:
  static constexpr size_t kBytes = 40 * kPageBytes;

  KnownHashesTest() { std::fill_n(mapping.data(), kBytes, 'a'); }

  // Enough looks for all that has not changed to be watched.
  void settle(std::string_view part) {
    for (int look = 0; look < 16; ++look)
      ASSERT_EQ(known.of(part, this, 0), hashes_of(part)) << look;
  }

  Mapping mapping{kBytes};
  // It starts and ends within pages of the system's, as memory from malloc does.
  std::string_view memory{mapping.data() + 128, kBytes - 1001};
  KnownHashes known;
};

TEST_F(KnownHashesTest, WritesShowWhereverAndWheneverTheyCome) {
  std::minstd_rand random(kBytes);
  for (int look = 0; look < 300; ++look) {
    const size_t border = 128 + (1 + random() % 39) * kPageBytes;
    const std::array places{random() % kBytes, border, border - 1, size_t{128}, kBytes - 874};
    if (look % 4 == 0) ++mapping.data()[places.at(random() % places.size())];
    ASSERT_EQ(known.of(memory, this, 0), hashes_of(memory)) << look;
  }
}

TEST_F(KnownHashesTest, TheSystemsOwnWritesGoThroughAndShow) {
  settle(memory);
  const Descriptor file = memory_file_of("test", "news");
  EXPECT_EQ(read(file.get(), mapping.data() + 7 * kPageBytes, 4), 4);
  madvise(mapping.data() + 20 * kPageBytes, page_size(), MADV_DONTNEED);
  settle(memory);
}

TEST_F(KnownHashesTest, NewMemoryAtTheSameAddressIsRead) {
  settle(memory);
  ASSERT_EQ(mmap(mapping.data(), kBytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
            mapping.data());
  settle(memory);
  mapping.data()[5 * kPageBytes] = 'b';
  settle(memory);
}

TEST_F(KnownHashesTest, OverlappingPartsDoNotHideWritesFromEachOther) {
  const std::string_view part = memory.substr(3 * kPageBytes, 10 * kPageBytes);
  settle(memory);
  mapping.data()[5 * kPageBytes] = 'b';
  settle(part);
  settle(memory);
  mapping.data()[6 * kPageBytes] = 'c';
  settle(memory);
  settle(part);
}

TEST_F(KnownHashesTest, WritesThroughAnotherMappingShow) {
  const Descriptor file = memory_file("test", kBytes);
  const Mapping one = Mapping::of_file(file.get(), 0, kBytes, Protection::write);
  const Mapping other = Mapping::of_file(file.get(), 0, kBytes, Protection::write);
  settle({one.data(), kBytes});
  other.data()[5 * kPageBytes] = 'b';
  settle({one.data(), kBytes});
}

}  // namespace
}  // namespace clshadow
