#include "shadow/model/byte_set.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

template <class Ranges>
auto first_ending_after(Ranges& ranges, uint64_t byte) {
  return std::ranges::upper_bound(ranges, byte, {}, &ByteRange::end);
}

// The length of the runs that have no gap.
uint64_t run_length(const Area& area) {
  const auto& [width, rows, slices] = area.extent;
  if (rows > 1 && area.row_pitch != width) return width;
  return slices > 1 && area.slice_pitch != width * rows ? width * rows : area.size();
}

}  // namespace

void ByteSet::append(const ByteRange& range) {
  if (range.start >= range.end) return;
  if (ranges.empty() || ranges.back().end < range.start)
    ranges.push_back(range);
  else
    ranges.back().end = std::max(ranges.back().end, range.end);
}

void ByteSet::remove(const ByteSet& other) {
  if (other.empty()) return;
  const auto first = first_ending_after(ranges, other.ranges.front().start);
  auto last = first;
  ByteSet kept;
  for (; last != ranges.end() && last->start < other.ranges.back().end; ++last) {
    uint64_t from = last->start;
    for (auto hole = first_ending_after(other.ranges, from);
         hole != other.ranges.end() && hole->start < last->end; ++hole) {
      kept.append({from, hole->start});
      from = hole->end;
    }
    kept.append({from, last->end});
  }
  ranges.insert(ranges.erase(first, last), kept.ranges.begin(), kept.ranges.end());
}

ByteSet ByteSet::united_with(const ByteSet& other) const {
  std::vector<ByteRange> merged;
  std::ranges::merge(ranges, other.ranges, std::back_inserter(merged), {}, &ByteRange::start,
                     &ByteRange::start);
  ByteSet all;
  for (const ByteRange& range : merged) all.append(range);
  return all;
}

ByteSet ByteSet::within(const ByteSet& other) const {
  if (other.ranges.size() > ranges.size()) return other.within(*this);
  ByteSet common;
  for (const ByteRange& range : other.ranges)
    for (auto own = first_ending_after(ranges, range.start);
         own != ranges.end() && own->start < range.end; ++own)
      common.append({std::max(own->start, range.start), std::min(own->end, range.end)});
  return common;
}

ByteSet ByteSet::moved_by(uint64_t distance) const {
  ByteSet moved = *this;
  for (ByteRange& range : moved.ranges) range = {range.start + distance, range.end + distance};
  return moved;
}

uint64_t ByteSet::size() const {
  uint64_t sum = 0;
  for (const ByteRange& range : ranges) sum += range.size();
  return sum;
}

std::string ByteSet::text() const {
  constexpr size_t kMostShown = 3;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(ranges.size(), kMostShown); ++i)
    shown.push_back(ranges[i].size() == 1 ? cat(ranges[i].start)
                                          : cat(ranges[i].start, '-', ranges[i].end - 1));
  return cat(size() == 1 ? "byte " : "bytes ", join(shown, ", "),
             ranges.size() > kMostShown
                 ? cat(" and ", counted(ranges.size() - kMostShown, "more range"))
                 : "");
}

uint64_t Area::at(uint64_t position) const {
  const uint64_t row = position / extent[0];
  return start + row / extent[1] * slice_pitch + row % extent[1] * row_pitch + position % extent[0];
}

bool Area::ends_by(uint64_t limit) const {
  const auto& [width, rows, slices] = extent;
  if (width == 0 || rows == 0 || slices == 0 || start > limit || width > limit - start)
    return false;
  const uint64_t room = limit - start - width;
  if (rows > 1 && (row_pitch < width || rows - 1 > room / row_pitch)) return false;
  const uint64_t other_rows = (rows - 1) * row_pitch;
  return slices == 1 ||
         (slice_pitch >= other_rows + width && slices - 1 <= (room - other_rows) / slice_pitch);
}

bool Area::overlaps(const Area& other) const {
  return bounds().overlaps(other.bounds()) && !bytes().within(other.bytes()).empty();
}

ByteSet Area::bytes_at(const ByteSet& positions) const {
  const uint64_t run = run_length(*this);
  ByteSet found;
  for (const ByteRange& range : positions.ranges) {
    for (uint64_t from = range.start; from < range.end;) {
      const uint64_t length = std::min(range.end - from, run - from % run);
      found.append({at(from), at(from) + length});
      from += length;
    }
  }
  return found;
}

ByteSet Area::positions_of(const ByteSet& bytes) const {
  const uint64_t run = run_length(*this);
  ByteSet found;
  for (uint64_t from = 0; from < size() && !bytes.empty(); from += run) {
    const ByteSet in_run = bytes.within({at(from), at(from) + run}).moved_by(from - at(from));
    for (const ByteRange& range : in_run.ranges) found.append(range);
  }
  return found;
}

}  // namespace clshadow
