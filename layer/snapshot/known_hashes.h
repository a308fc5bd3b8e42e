#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "shadow/model/pages.h"
#include "shadow/system/write_watch.h"

namespace clshadow {

// The page hashes of a CPU device's large buffers. Pages that have stopped changing are watched,
// and are not read again until they are written to. For any thread.
class KnownHashes {
 public:
  // Nothing may write to the memory meanwhile. `epoch` must change whenever something other than a
  // processor may have written to it, since the system would not notice.
  std::vector<PageHash> of(std::string_view memory, const void* owner, uint64_t epoch);
  // For when the memory is freed, and may come back to the application for any use.
  void forget(const void* owner);
  void forget_all();
  // In a forked child.
  void abandon() const;

 private:
  struct Page {
    // Looks in a row at which it had not changed, and how many it takes to be watched.
    uint16_t quiet = 0;
    uint16_t patience = 3;
    bool is_watched = false;
  };
  struct Buffer {
    Buffer(std::string_view at, const void* of, uint64_t from);
    std::vector<uint32_t> pages_to_read();
    void update();

    const std::string_view memory;
    const void* const owner;
    const uint64_t epoch;
    std::vector<PageHash> hashes;
    std::vector<Page> pages;
    std::optional<WriteWatch> writes;
  };

  mutable std::mutex mutex_;
  // The latest first.
  std::list<Buffer> buffers_;
};

}  // namespace clshadow
