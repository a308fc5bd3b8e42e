#include "shadow/system/sparse_memory.h"

#include <windows.h>

namespace clshadow {

Mapping::Mapping(size_t size, Protection /*protection*/)
    : data_(static_cast<char*>(
          VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE))),
      size_(size) {}

Mapping::~Mapping() {
  if (data_) VirtualFree(data_, 0, MEM_RELEASE);
}

size_t page_size() {
  SYSTEM_INFO facts{};
  GetSystemInfo(&facts);
  return facts.dwPageSize;
}

// No checker runs here, so there is no file. Committed memory is reserved from the start, and goes
// with its mapping.
struct SparseMemory::File {};

SparseMemory::SparseMemory() = default;
SparseMemory::~SparseMemory() = default;

bool SparseMemory::is_usable() const { return true; }
int SparseMemory::descriptor() const { return -1; }
Mapping SparseMemory::map(uint64_t /*offset*/, size_t size) const { return Mapping(size); }
bool SparseMemory::reserve(uint64_t /*offset*/, std::span<char> /*part*/) const { return true; }
void SparseMemory::discard(const Mapping& /*range*/) {}
void SparseMemory::abandon() const {}

}  // namespace clshadow
