#include "shadow/execute/executor/fenced_memory.h"

#include <algorithm>
#include <cstring>

#include "shadow/execute/executor/session.h"

namespace clshadow {
namespace {

constexpr size_t kGuardBytes = size_t{1} << 20;

std::optional<size_t> first_change(std::span<const char> margin) {
  if (margin[0] == kMarginByte &&
      std::memcmp(margin.data(), margin.data() + 1, margin.size() - 1) == 0)
    return std::nullopt;
  return std::ranges::find_if(margin, [](char byte) { return byte != kMarginByte; }) -
         margin.begin();
}

// In huge pages, allocations that start alike also share their low physical address bits. Intel's
// processors then take loads from one for loads of what was just stored to the other.
size_t next_stagger() {
  constexpr size_t kStep = size_t{68} << 10;
  constexpr size_t kPlaces = 15;
  static size_t made = 0;
  return round_up(made++ % kPlaces * kStep, page_size());
}

}  // namespace

void FencedMemory::resize(size_t size) {
  const size_t margin = page_size();
  const size_t needed = round_up(size, margin);
  if (!mapping_ || capacity_ < needed || capacity_ > 4 * needed + 64 * kGuardBytes) {
    const size_t alignment = size < kHugePageBytes ? margin : kHugePageBytes;
    const size_t stagger = size < kHugePageBytes ? 0 : next_stagger();
    mapping_ = Mapping();
    mapping_ = Mapping(needed + alignment + stagger + 2 * (margin + kGuardBytes), Protection::none);
    const auto lowest = reinterpret_cast<uintptr_t>(mapping_.data());
    const size_t lead = round_up(lowest + kGuardBytes + margin, alignment) + stagger - lowest;
    char* start = mapping_ ? mapping_.data() + lead : nullptr;
    if (!start || !protect_pages({start - margin, needed + 2 * margin}, Protection::write)) {
      mapping_ = Mapping();
      throw JobFailure(Outcome::Status::failed, "out of memory");
    }
    prefer_huge_pages({start, needed});
    bytes_ = {start, size};
    capacity_ = needed;
  }
  bytes_ = {bytes_.data(), size};
}

std::array<std::span<char>, 2> FencedMemory::margins() const {
  return {
      {{bytes_.data() + bytes_.size(), page_size()}, {bytes_.data() - page_size(), page_size()}}};
}

void FencedMemory::reset_margins() const {
  for (const std::span<char> margin : margins()) std::ranges::fill(margin, kMarginByte);
}

std::array<std::optional<int64_t>, 2> FencedMemory::overruns() const {
  std::array<std::optional<int64_t>, 2> found;
  for (size_t side = 0; side < found.size(); ++side)
    if (const auto at = first_change(margins().at(side)))
      found.at(side) = margins().at(side).data() + *at - bytes_.data();
  return found;
}

}  // namespace clshadow
