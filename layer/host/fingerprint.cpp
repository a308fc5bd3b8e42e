#include "layer/host/fingerprint.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <span>

#include "shadow/capture/digest.h"
#include "shadow/system/own_memory.h"

namespace clshadow::host {
namespace {

constexpr uint64_t kAlwaysWhole = uint64_t{256} << 10;
constexpr uint64_t kSmallestPiece = 4096;
constexpr uint64_t kSampleBytes = 256;

// Reads many ranges with few system calls, and adds each to a hash.
class Hasher {
 public:
  explicit Hasher(uint64_t most_bytes)
      : capacity_(std::min(most_bytes, kAlwaysWhole)),
        buffer_(std::make_unique_for_overwrite<char[]>(capacity_)) {}  // NOLINT(*-avoid-c-arrays)

  void add(ByteRange range, uint64_t& hash) {
    constexpr size_t kMostParts = 1024;
    while (is_whole_ && range.size() > 0) {
      if (filled_ == capacity_ || parts_.size() == kMostParts) flush();
      const uint64_t size = std::min(range.size(), capacity_ - filled_);
      parts_.push_back({range.start, range.start + size});
      hashes_.push_back(&hash);
      filled_ += size;
      range.start += size;
    }
  }

  // False if anything could not be read.
  bool flush() {
    is_whole_ = is_whole_ && read_own_memory(parts_, {buffer_.get(), filled_});
    const char* next = buffer_.get();
    for (size_t i = 0; is_whole_ && i < parts_.size(); next += parts_[i++].size())
      *hashes_[i] = hash_of({next, parts_[i].size()}, *hashes_[i]);
    parts_.clear();
    hashes_.clear();
    filled_ = 0;
    return is_whole_;
  }

 private:
  uint64_t capacity_;
  std::unique_ptr<char[]> buffer_;  // NOLINT(*-avoid-c-arrays): it need not be cleared
  uint64_t filled_ = 0;
  std::vector<ByteRange> parts_;
  std::vector<uint64_t*> hashes_;
  bool is_whole_ = true;
};

}  // namespace

std::optional<Fingerprint> Fingerprint::of(const Area& area, uint64_t looks) {
  Fingerprint print(area, area.size() <= kAlwaysWhole || looks < 4 || std::has_single_bit(looks));
  return print.read() ? std::optional(print) : std::nullopt;
}

ByteRange Fingerprint::piece(size_t index) const {
  const uint64_t size = area_.size();
  const uint64_t step = std::max(kSmallestPiece, (size + kPieces - 1) / kPieces);
  const uint64_t start = std::min(index * step, size);
  return {start, std::min(start + (is_whole_ ? step : kSampleBytes), size)};
}

bool Fingerprint::read() {
  Hasher hasher(is_whole_ ? area_.size() : kPieces * kSampleBytes);
  for (size_t i = 0; i < kPieces && piece(i).size() > 0; ++i) {
    const ByteSet bytes = area_.bytes_at(ByteSet(piece(i)));
    for (const ByteRange& range : bytes.ranges) hasher.add(range, hashes_[i]);
  }
  return hasher.flush();
}

ByteSet Fingerprint::changes() const {
  Fingerprint now(area_, is_whole_);
  return now.read() ? changes_in(now) : ByteSet({0, area_.size()});
}

ByteSet Fingerprint::changes_in(const Fingerprint& later) const {
  ByteSet changed;
  for (size_t i = 0; is_whole_ == later.is_whole_ && i < kPieces; ++i)
    if (hashes_[i] != later.hashes_[i]) changed.append(piece(i));
  return changed;
}

bool is_readable(uintptr_t address) {
  char byte = 0;
  const ByteRange part{address, address + 1};
  return read_own_memory({&part, 1}, {&byte, 1});
}

}  // namespace clshadow::host
