#pragma once

#include <functional>
#include <optional>

#include "layer/snapshot/arena.h"

namespace clshadow {

// Puts these parts of the memory at the same places in the range. False on failure.
using PageReader = std::function<bool(const ByteSet& parts, SharedRange& into)>;

// Who worked out the hashes, and so how far they are believed.
enum class HashedBy : uint8_t {
  host,
  // The host then hashes two pages itself: one that is said to have changed, and one at random.
  device,
};

struct PagesRead {
  // Nothing if there was no room, or the reader failed, or the hashes were wrong.
  std::optional<HostMemory> memory;
  bool hashes_were_wrong = false;
};

// Brings memory with these hashes to the host, reading only what the arena does not hold already.
// Nothing may write to it meanwhile. Throws std::bad_alloc.
PagesRead read_changed_pages(Arena& arena, size_t size, PageHashes hashes, HashedBy source,
                             cl_context context, const PageReader& read);

}  // namespace clshadow
