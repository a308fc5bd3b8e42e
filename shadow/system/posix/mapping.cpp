#include "shadow/system/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

namespace clshadow {
namespace {

constexpr int kFresh = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr int kWritable = PROT_READ | PROT_WRITE;

int flags_for(Protection protection) {
  if (protection == Protection::none) return PROT_NONE;
  return protection == Protection::read ? PROT_READ : kWritable;
}

}  // namespace

Mapping Mapping::owning(void* mapped, size_t size) {
  Mapping mapping;
  if (mapped == MAP_FAILED) return mapping;
  mapping.data_ = static_cast<char*>(mapped);
  mapping.size_ = size;
  return mapping;
}

Mapping::Mapping(size_t size, Protection protection)
    : Mapping(owning(mmap(nullptr, size, flags_for(protection), kFresh, -1, 0), size)) {}

Mapping Mapping::at(uint64_t address, size_t size) {
  void* wanted = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  Mapping mapping =
      owning(mmap(wanted, size, kWritable, kFresh | MAP_FIXED_NOREPLACE, -1, 0), size);
  return mapping.data() == wanted ? std::move(mapping) : Mapping();
}

Mapping Mapping::of_file(int descriptor, uint64_t offset, size_t size, Protection protection) {
  const auto map = [&](void* place, int flags) {
    return mmap(place, size, flags_for(protection), MAP_SHARED | flags, descriptor,
                static_cast<off_t>(offset));
  };
  if (size < kHugePageBytes) return owning(map(nullptr, 0), size);
  const size_t length = round_up(size, page_size());
  Mapping room(length + kHugePageBytes, Protection::none);
  const size_t lead = (offset - reinterpret_cast<uintptr_t>(room.data())) % kHugePageBytes;
  if (!room || map(room.data() + lead, MAP_FIXED) == MAP_FAILED) return {};
  char* const start = std::exchange(room.data_, nullptr) + lead;
  munmap(start - lead, lead);
  munmap(start + length, kHugePageBytes - lead);
  return owning(start, size);
}

Mapping Mapping::copy_of_file(int descriptor, uint64_t offset, size_t size) {
  return owning(mmap(nullptr, size, kWritable, MAP_PRIVATE | MAP_NORESERVE, descriptor,
                     static_cast<off_t>(offset)),
                size);
}

Mapping::~Mapping() {
  if (data_) munmap(data_, size_);
}

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

bool protect_pages(std::span<char> pages, Protection protection) {
  return mprotect(pages.data(), pages.size(), flags_for(protection)) == 0;
}

void prefer_huge_pages(std::span<char> pages) {
  madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
}

}  // namespace clshadow
