#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "layer/snapshot/shared_range.h"

namespace clshadow {

// Host memory for one snapshot.
struct HostMemory {
  std::span<char> bytes;
  // Small snapshots have no range. They are on the heap, and travel through the socket.
  std::shared_ptr<SharedRange> range;
  std::shared_ptr<void> heap;

  static HostMemory on_heap(size_t size);
  [[nodiscard]] Blob blob() const {
    return range ? SharedRange::blob_of(range, bytes)
                 : Blob(heap, {bytes.data(), bytes.size()}, {});
  }
};

// Hands out ranges of one shared-memory file, and keeps returned ones for reuse: fresh pages cost
// several times more than copying into them, and a range may already hold most of what is wanted.
class Arena {
 public:
  static constexpr size_t kSmallestShared = size_t{48} << 10;

  explicit Arena(uint64_t limit) : limit_(limit) {}

  // Prefers a range that is pinned in `context`. Throws std::bad_alloc.
  HostMemory allocate(size_t size, cl_context context = nullptr);
  // Only such a range, if one is at hand.
  std::optional<HostMemory> take_pinned(size_t size, cl_context context);
  // The range that is quickest to turn into memory with these hashes; null if there is no room.
  std::shared_ptr<SharedRange> take_closest(size_t size, PageHashes hashes, cl_context context);

  // Offers a finished range to `find`, for as long as it is in use.
  void publish(const std::shared_ptr<SharedRange>& range);
  std::shared_ptr<SharedRange> find(size_t size, PageHashes hashes);

  // Those that are in use go when they come back, since their pins keep contexts alive.
  void release_idle();
  // In a forked child, which must not keep the parent's memory alive.
  void abandon() const;

 private:
  using Ranges = std::list<std::unique_ptr<SharedRange>>;

  // The idle range that costs least. `cost` gives nothing for one that will not do.
  template <class Cost>
  std::shared_ptr<SharedRange> take_idle(size_t size, Cost cost);
  std::shared_ptr<SharedRange> make_range(size_t size);
  std::shared_ptr<SharedRange> lend(std::unique_ptr<SharedRange> range,
                                    std::unique_lock<std::mutex> held);

  const uint64_t limit_;
  std::mutex mutex_;
  std::shared_ptr<SparseMemory> file_;
  uint64_t end_ = 0;
  uint64_t mapped_ = 0;
  // By capacity, the latest first.
  std::map<size_t, Ranges> idle_;
  uint64_t generation_ = 0;
  // Destroying one can call the driver, which whoever gives it back may not.
  Ranges expired_;
  std::vector<std::weak_ptr<SharedRange>> published_;
};

}  // namespace clshadow
