#include "layer/snapshot/changed_pages.h"

#include "layer/random.h"

namespace clshadow {
namespace {

// Reading a short gap too is quicker than another command.
ByteSet parts_of(const std::vector<uint32_t>& pages, size_t size) {
  constexpr size_t kLongestGap = 2 * kPageBytes;
  ByteSet parts;
  for (const uint32_t page : pages) {
    ByteRange part{page * kPageBytes, std::min<uint64_t>((page + 1) * kPageBytes, size)};
    if (!parts.empty() && part.start <= parts.ranges.back().end + kLongestGap)
      part.start = parts.ranges.back().end;
    parts.append(part);
  }
  return parts;
}

}  // namespace

PagesRead read_changed_pages(Arena& arena, size_t size, PageHashes hashes, HashedBy source,
                             cl_context context, const PageReader& read) {
  if (const auto same = arena.find(size, hashes)) return {HostMemory{{same->data(), size}, same}};
  const auto range = arena.take_closest(size, hashes, context);
  if (!range) return {};
  std::vector<uint32_t> pages = range->pages_to_write(size, hashes);
  std::vector<uint32_t> checked;
  if (source == HashedBy::device) {
    if (!pages.empty()) checked.push_back(pages[random_below(pages.size())]);
    checked.push_back(static_cast<uint32_t>(random_below(hashes.size())));
    const auto place = std::ranges::lower_bound(pages, checked.back());
    if (place == pages.end() || *place != checked.back()) pages.insert(place, checked.back());
  }
  const ByteSet parts = parts_of(pages, size);
  range->prepare(size, parts);
  if (!read(parts, *range)) return {};
  for (const uint32_t page : checked)
    if (hash_of_page(page_of({range->data(), size}, page)) != hashes[page])
      return {.hashes_were_wrong = true};
  range->set_hashes(hashes);
  arena.publish(range);
  return {HostMemory{{range->data(), size}, range}};
}

}  // namespace clshadow
