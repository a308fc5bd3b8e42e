#include "layer/snapshot/shared_range.h"

#include <numeric>

namespace clshadow {

size_t SharedRange::extent_of(size_t capacity) {
  return round_up(size_with_hashes(capacity), page_size());
}

SharedRange::SharedRange(std::shared_ptr<SparseMemory> file, uint64_t offset, size_t capacity)
    : file_(std::move(file)),
      offset_(offset),
      capacity_(capacity),
      mapping_(file_->map(offset, extent_of(capacity))) {
  if (!mapping_) throw std::bad_alloc();
}

SharedRange::~SharedRange() {
  pin_ = {};
  SparseMemory::discard(mapping_);
}

void SharedRange::reserve(const ByteRange& part) {
  if (!file_->reserve(offset_ + part.start, {data() + part.start, part.size()}))
    throw std::bad_alloc();
}

void SharedRange::prepare(size_t size) { prepare(size, ByteSet({0, size})); }

void SharedRange::prepare(size_t size, const ByteSet& parts) {
  has_hashes_ = false;
  size_ = size;
  if (is_reserved_) return;
  if (parts.size() * 2 >= size) {
    reserve({0, mapping_.size()});
    is_reserved_ = true;
    return;
  }
  for (const ByteRange& part : parts.ranges) reserve(part);
  reserve({page_count(size) * kPageBytes, size_with_hashes(size)});
}

void SharedRange::set_hashes(PageHashes hashes) {
  std::ranges::copy(hashes, hashes_behind(data(), size_).begin());
  has_hashes_ = true;
}

PageHashes SharedRange::hashes() const {
  return has_hashes_ ? hashes_behind(data(), size_) : PageHashes();
}

std::vector<uint32_t> SharedRange::pages_to_write(size_t size, PageHashes wanted) const {
  if (size_ == 0 || (size == size_ && has_hashes_)) return differing_pages(hashes(), wanted);
  std::vector<uint32_t> all(wanted.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// A driver pins the memory of such a buffer when it makes it. The buffer itself is never used.
void SharedRange::pin(cl_context context, Quota& quota, uint64_t bytes_to_leave) {
  if (pin_ || !is_reserved_) return;
  const uint64_t room = quota.left() - std::min(quota.left(), bytes_to_leave);
  pinned_ = quota.take(std::min<uint64_t>(capacity_, room / kPageBytes * kPageBytes));
  if (!pinned_) return;
  pin_ = MemoryHandle(
      driver.clCreateBuffer(context, CL_MEM_USE_HOST_PTR, pinned_.bytes(), data(), nullptr));
  pinned_in_ = context;
  if (!pin_) pinned_ = {};
}

Blob SharedRange::blob_of(const std::shared_ptr<SharedRange>& range, std::span<char> part) {
  const uint64_t offset = range->offset_ + static_cast<uint64_t>(part.data() - range->data());
  return {range,
          {part.data(), part.size()},
          {.descriptor = range->file_->descriptor(), .offset = offset, .is_reused = true},
          range->hashes()};
}

}  // namespace clshadow
