#include "shadow/execute/executor/fenced_memory.h"

#include <algorithm>
#include <cstring>

#include "shadow/execute/executor/session.h"

namespace clshadow {
namespace {

constexpr char kMarginByte = '\xa5';
constexpr size_t kGuardBytes = size_t{1} << 20;

std::optional<size_t> first_change(std::span<const char> margin) {
  if (margin[0] == kMarginByte &&
      std::memcmp(margin.data(), margin.data() + 1, margin.size() - 1) == 0)
    return std::nullopt;
  return std::ranges::find_if(margin, [](char byte) { return byte != kMarginByte; }) -
         margin.begin();
}

}  // namespace

void FencedMemory::resize(size_t size) {
  const size_t margin = page_size();
  const size_t needed = round_up(size, margin);
  if (!mapping_ || capacity_ < needed || capacity_ > 4 * needed + 64 * kGuardBytes) {
    const size_t alignment = size < kHugePageBytes ? margin : kHugePageBytes;
    mapping_ = Mapping();
    mapping_ = Mapping(needed + alignment + 2 * (margin + kGuardBytes), PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
    const auto lowest = reinterpret_cast<uintptr_t>(mapping_.data());
    char* start =
        mapping_ ? mapping_.data() + (round_up(lowest + kGuardBytes + margin, alignment) - lowest)
                 : nullptr;
    if (!start || mprotect(start - margin, needed + 2 * margin, PROT_READ | PROT_WRITE) != 0) {
      mapping_ = Mapping();
      throw JobFailure(Outcome::Status::failed, "out of memory");
    }
    madvise(start, needed, MADV_HUGEPAGE);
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
