#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace clshadow {

// The bytes from `start` up to, but not including, `end`.
struct ByteRange {
  uint64_t start = 0;
  uint64_t end = 0;

  [[nodiscard]] uint64_t size() const { return end - start; }
  [[nodiscard]] bool overlaps(const ByteRange& other) const {
    return start < other.end && other.start < end;
  }
  bool operator==(const ByteRange&) const = default;
};

// Ranges in rising order, no two of which touch.
struct ByteSet {
  std::vector<ByteRange> ranges;

  ByteSet() = default;
  explicit ByteSet(const ByteRange& range) { append(range); }

  // `range` must not start before the last one does.
  void append(const ByteRange& range);
  // In place, which is quick where `other` is small.
  void remove(const ByteSet& other);

  [[nodiscard]] ByteSet united_with(const ByteSet& other) const;
  [[nodiscard]] ByteSet within(const ByteSet& other) const;
  [[nodiscard]] ByteSet within(const ByteRange& range) const { return within(ByteSet(range)); }
  // A negative distance wraps round, as it should.
  [[nodiscard]] ByteSet moved_by(uint64_t distance) const;
  [[nodiscard]] bool empty() const { return ranges.empty(); }
  [[nodiscard]] uint64_t size() const;
  // "bytes 0-15, 32-47 and 3 more ranges".
  [[nodiscard]] std::string text() const;
  bool operator==(const ByteSet&) const = default;
};

// The bytes that a transfer covers: rows of equal length, in slices.
struct Area {
  uint64_t start = 0;
  // Bytes in a row, rows in a slice, and slices.
  std::array<uint64_t, 3> extent{0, 1, 1};
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;

  static Area of(uint64_t first, uint64_t size) { return {first, {size, 1, 1}}; }

  [[nodiscard]] uint64_t size() const { return extent[0] * extent[1] * extent[2]; }
  // Where the byte is that the transfer moves at this position, counted from 0.
  [[nodiscard]] uint64_t at(uint64_t position) const;
  [[nodiscard]] ByteRange bounds() const {
    return {start, size() == 0 ? start : at(size() - 1) + 1};
  }
  // Whether it is well formed and ends by `limit`. Only then do the other functions mean anything.
  [[nodiscard]] bool ends_by(uint64_t limit) const;
  [[nodiscard]] ByteSet bytes() const { return bytes_at(ByteSet({0, size()})); }
  [[nodiscard]] bool overlaps(const Area& other) const;
  // These two turn positions into bytes and back, which is how a copy carries a set along.
  [[nodiscard]] ByteSet bytes_at(const ByteSet& positions) const;
  [[nodiscard]] ByteSet positions_of(const ByteSet& bytes) const;
  bool operator==(const Area&) const = default;
};

}  // namespace clshadow
