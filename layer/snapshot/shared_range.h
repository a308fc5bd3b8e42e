#pragma once

#include <memory>
#include <span>

#include "layer/snapshot/quota.h"
#include "shadow/model/blob.h"
#include "shadow/model/byte_set.h"
#include "shadow/opencl/api.h"
#include "shadow/system/sparse_memory.h"

namespace clshadow {

// Memory for one snapshot at a time, in a file that the checker can map. It takes up real memory
// only where something has been put, and remembers what it holds by the hashes of its pages.
class SharedRange {
 public:
  // Throws std::bad_alloc.
  SharedRange(std::shared_ptr<SparseMemory> file, uint64_t offset, size_t capacity);
  SharedRange(const SharedRange&) = delete;
  SharedRange& operator=(const SharedRange&) = delete;
  ~SharedRange();

  // What a range of this capacity takes of the file.
  static size_t extent_of(size_t capacity);
  [[nodiscard]] size_t capacity() const { return capacity_; }
  [[nodiscard]] char* data() const { return mapping_.data(); }

  // These two come before it is written to, and throw std::bad_alloc.
  void prepare(size_t size);
  void prepare(size_t size, const ByteSet& parts);
  // Says what it now holds.
  void set_hashes(PageHashes hashes);
  // Empty if they are not known.
  [[nodiscard]] PageHashes hashes() const;
  // The pages that would have to be written for it to hold these.
  [[nodiscard]] std::vector<uint32_t> pages_to_write(size_t size, PageHashes wanted) const;
  [[nodiscard]] bool holds(size_t size, PageHashes wanted) const {
    return size == size_ && std::ranges::equal(hashes(), wanted);
  }

  // Lets the device write straight to as much of its start as the quota allows.
  void pin(cl_context context, Quota& quota, uint64_t bytes_to_leave);
  [[nodiscard]] size_t bytes_pinned_in(cl_context context) const {
    return context == pinned_in_ ? pinned_.bytes() : 0;
  }

  // `part` starts at a page of the system's.
  static Blob blob_of(const std::shared_ptr<SharedRange>& range, std::span<char> part);

 private:
  void reserve(const ByteRange& part);

  const std::shared_ptr<SparseMemory> file_;
  const uint64_t offset_;
  const size_t capacity_;
  Mapping mapping_;
  // Of the snapshot that it holds; 0 while it is new.
  size_t size_ = 0;
  bool has_hashes_ = false;
  bool is_reserved_ = false;
  Quota::Share pinned_;
  cl_context pinned_in_ = nullptr;
  MemoryHandle pin_;
};

}  // namespace clshadow
