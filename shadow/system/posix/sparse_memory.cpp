#include "shadow/system/sparse_memory.h"

#include <fcntl.h>
#include <linux/mman.h>
#include <sys/mman.h>

#include "shadow/system/memory_file.h"
#include "shadow/system/parallel.h"

namespace clshadow {

struct SparseMemory::File {
  Descriptor descriptor = memory_file("clshadow-snapshots", 0);
};

SparseMemory::SparseMemory() : file_(std::make_unique<File>()) { file_->descriptor.guard(); }
SparseMemory::~SparseMemory() = default;

bool SparseMemory::is_usable() const { return descriptor() >= 0; }
int SparseMemory::descriptor() const { return file_->descriptor.get(); }
void SparseMemory::abandon() const { file_->descriptor.abandon(); }

Mapping SparseMemory::map(uint64_t offset, size_t size) const {
  // Reserving the last byte makes the file long enough.
  if (!within_file_size_limit(offset + size) ||
      fallocate(descriptor(), 0, static_cast<off_t>(offset + size - 1), 1) != 0)
    return {};
  Mapping range = Mapping::of_file(descriptor(), offset, size, Protection::write);
  if (range) madvise(range.data(), size, MADV_DONTFORK);
  return range;
}

bool SparseMemory::reserve(uint64_t offset, std::span<char> part) const {
  // Huge pages are many times quicker to make, pin, map and unmap. Most systems give shared memory
  // none unless it asks in this way, which needs a page in each to start from.
  const uint64_t first = round_up(offset, kHugePageBytes);
  uint64_t end = first;
  for (; end + kHugePageBytes <= offset + part.size(); end += kHugePageBytes)
    fallocate(descriptor(), 0, static_cast<off_t>(end), 1);
  in_parallel((end - first) / kHugePageBytes, [&](size_t page) {
    madvise(part.data() + (first - offset) + page * kHugePageBytes, kHugePageBytes, MADV_COLLAPSE);
  });
  if (fallocate(descriptor(), 0, static_cast<off_t>(offset), static_cast<off_t>(part.size())) != 0)
    return false;
  in_pieces(part.size(), kPageBytes, [&](size_t from, size_t to) {
    return madvise(part.data() + from, to - from, MADV_POPULATE_WRITE);
  });
  return true;
}

void SparseMemory::discard(const Mapping& range) {
  madvise(range.data(), range.size(), MADV_REMOVE);
}

}  // namespace clshadow
