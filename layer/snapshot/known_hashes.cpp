#include "layer/snapshot/known_hashes.h"

#include "shadow/model/byte_set.h"
#include "shadow/system/mapping.h"
#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

// Then two watches could each hide a write from the other.
bool may_share_a_page(std::string_view a, std::string_view b) {
  const auto start = [](std::string_view bytes) {
    return reinterpret_cast<uintptr_t>(bytes.data()) / page_size();
  };
  const auto last = [&](std::string_view bytes) { return start(bytes.substr(bytes.size() - 1)); };
  return start(a) <= last(b) && start(b) <= last(a);
}

}  // namespace

KnownHashes::Buffer::Buffer(std::string_view at, const void* of, uint64_t from)
    : memory(at), owner(of), epoch(from), hashes(page_count(at.size())), pages(hashes.size()) {}

// Those that begin to be watched are read once more, since they may have changed until now.
std::vector<uint32_t> KnownHashes::Buffer::pages_to_read() {
  constexpr int kMostPatience = 1024;
  std::vector<bool> untouched(pages.size());
  for (const ByteRange& part : (writes ? writes->untouched() : ByteSet()).ranges) {
    const size_t end = part.end == memory.size() ? pages.size() : part.end / kPageBytes;
    for (size_t i = page_count(part.start); i < end; ++i) untouched[i] = true;
  }
  std::vector<uint32_t> to_read;
  ByteSet to_watch;
  for (uint32_t i = 0; i < pages.size(); ++i) {
    Page& page = pages[i];
    if (page.is_watched && untouched[i]) continue;
    // Catching a write costs more than reading the page.
    if (page.is_watched)
      page = {.patience = static_cast<uint16_t>(std::min(4 * page.patience, kMostPatience))};
    to_read.push_back(i);
    page.is_watched = page.quiet >= page.patience;
    if (page.is_watched) to_watch.append({i * kPageBytes, (i + 1) * kPageBytes});
  }
  if (!writes && !to_watch.empty()) writes.emplace(memory);
  for (const ByteRange& part : to_watch.ranges)
    writes->watch(memory.substr(part.start, part.size()));
  return to_read;
}

void KnownHashes::Buffer::update() {
  for_each_page(pages_to_read(), [&](uint32_t i) {
    const PageHash hash = hash_of_page(page_of(memory, i));
    pages[i].quiet = std::exchange(hashes[i], hash) == hash ? pages[i].quiet + 1 : 0;
  });
}

std::vector<PageHash> KnownHashes::of(std::string_view memory, const void* owner, uint64_t epoch) {
  // Each takes one of the application's descriptors.
  constexpr size_t kMostBuffers = 16;
  const auto is_same = [&](const Buffer& buffer) {
    return buffer.memory.data() == memory.data() && buffer.memory.size() == memory.size() &&
           buffer.owner == owner && buffer.epoch == epoch;
  };
  const std::lock_guard lock(mutex_);
  // It is out of the list while it is updated, in case that throws.
  std::list<Buffer> one;
  if (const auto known = std::ranges::find_if(buffers_, is_same); known != buffers_.end())
    one.splice(one.end(), buffers_, known);
  else
    one.emplace_back(memory, owner, epoch);
  buffers_.remove_if([&](const Buffer& other) { return may_share_a_page(other.memory, memory); });
  if (buffers_.size() == kMostBuffers) buffers_.pop_back();
  one.front().update();
  buffers_.splice(buffers_.begin(), one);
  return buffers_.front().hashes;
}

void KnownHashes::forget(const void* owner) {
  const std::lock_guard lock(mutex_);
  buffers_.remove_if([&](const Buffer& buffer) { return buffer.owner == owner; });
}

void KnownHashes::forget_all() {
  const std::lock_guard lock(mutex_);
  buffers_.clear();
}

void KnownHashes::abandon() const {
  // A thread that the child does not have may have been changing the list.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  for (const Buffer& buffer : buffers_)
    if (buffer.writes) buffer.writes->abandon();
}

}  // namespace clshadow
