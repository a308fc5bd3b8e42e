#include "shadow/execute/executor/own_addresses.h"

#include <algorithm>

#include "shadow/execute/executor/fenced_memory.h"

namespace clshadow {

std::span<char> OwnAddresses::memory(const Allocation& allocation) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<char*>(allocation.address), allocation.before.size()};
}

std::optional<OwnAddresses> OwnAddresses::of(const Launch& launch) {
  const std::vector<Allocation>& all = launch.allocations;
  const uint64_t page = page_size();
  OwnAddresses own;
  for (uint32_t i = 0; i < all.size(); ++i)
    if (all[i].address != 0) own.order_.push_back(i);
  std::ranges::sort(own.order_, {}, [&](uint32_t i) { return all[i].address; });
  for (auto first = own.order_.begin(); first != own.order_.end();) {
    const uint64_t start = all[*first].address / page * page - page;
    uint64_t end = start + page;
    auto next = first;
    for (; next != own.order_.end() && all[*next].address < end + 2 * page; ++next)
      end = std::max(end, all[*next].address + all[*next].before.size());
    const Mapping& pages =
        own.mappings_.emplace_back(Mapping::at(start, round_up(end, page) + page - start));
    if (!pages) return std::nullopt;
    char* done = pages.data();
    for (; first != next; ++first) {
      const std::span<char> bytes = memory(all[*first]);
      if (bytes.data() < done) return std::nullopt;
      std::fill(done, bytes.data(), kMarginByte);
      done = bytes.data() + bytes.size();
    }
    std::fill(done, pages.data() + pages.size(), kMarginByte);
  }
  return own;
}

std::vector<Overrun> OwnAddresses::overruns(const Launch& launch) const {
  std::vector<Overrun> found;
  auto next = order_.begin();
  const auto is_written = [](char byte) { return byte != kMarginByte; };
  for (const Mapping& pages : mappings_) {
    char* const end = pages.data() + pages.size();
    std::optional<uint32_t> before;
    for (char* from = pages.data();; before = *next++) {
      const std::span<char> ahead =
          next == order_.end() ? std::span<char>() : memory(launch.allocations[*next]);
      const bool is_last = ahead.empty() || ahead.data() > end;
      char* const to = is_last ? end : ahead.data();
      if (const char* written = std::find_if(from, to, is_written); written != to) {
        const uint32_t nearer =
            before && (is_last || written - from < to - written) ? *before : *next;
        found.push_back({nearer, written - memory(launch.allocations[nearer]).data()});
      }
      if (is_last) break;
      from = ahead.data() + ahead.size();
    }
  }
  return found;
}

}  // namespace clshadow
