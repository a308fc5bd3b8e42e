#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "shadow/model/blob.h"
#include "shadow/system/mapping.h"

namespace clshadow {

// Host memory for one snapshot.
struct HostMemory {
  std::span<char> bytes;
  std::shared_ptr<void> owner;
  // Where the checker can map it. Small snapshots have no file and travel through the socket.
  std::shared_ptr<Descriptor> file;
  uint64_t offset = 0;

  [[nodiscard]] Blob blob() const {
    return {owner, {bytes.data(), bytes.size()}, {file ? file->get() : -1, offset}};
  }
};

// Hands out ranges of one shared-memory file, and keeps returned ones for reuse: fresh pages cost
// several times more than copying into them.
class Arena {
 public:
  explicit Arena(uint64_t limit) : limit_(limit) {}

  // Throws std::bad_alloc.
  HostMemory allocate(size_t size);
  void release_idle();
  // In a forked child, which must not keep the parent's memory alive.
  void abandon() const;

 private:
  struct Range {
    Range(std::shared_ptr<Descriptor> shared_file, uint64_t start, size_t size);
    Range(const Range&) = delete;
    Range& operator=(const Range&) = delete;
    ~Range();

    std::shared_ptr<Descriptor> file;
    uint64_t offset;
    Mapping mapping;
  };

  std::unique_ptr<Range> take_range(size_t size);
  void take_back(Range* range);

  const uint64_t limit_;
  std::mutex mutex_;
  std::shared_ptr<Descriptor> file_;
  uint64_t end_ = 0;
  uint64_t mapped_ = 0;
  std::multimap<size_t, std::unique_ptr<Range>> idle_;
};

}  // namespace clshadow
