#pragma once

#include <array>
#include <optional>

#include "shadow/model/byte_set.h"

namespace clshadow::host {

// Hashes of some of the application's memory, in pieces, so that a change can be placed. The system
// does the reading, since the memory may have been unmapped.
class Fingerprint {
 public:
  // `area` is in addresses. `looks` counts the earlier fingerprints that served the same purpose: a
  // large area is read whole only now and then. Nothing if it cannot be read.
  static std::optional<Fingerprint> of(const Area& area, uint64_t looks);

  [[nodiscard]] bool is_whole() const { return is_whole_; }
  // These two give the pieces that differ, by position in the area.
  [[nodiscard]] ByteSet changes() const;
  // None if the two were not read alike.
  [[nodiscard]] ByteSet changes_in(const Fingerprint& later) const;

 private:
  static constexpr size_t kPieces = 32;

  Fingerprint(const Area& area, bool is_whole) : area_(area), is_whole_(is_whole) {}
  [[nodiscard]] ByteRange piece(size_t index) const;
  bool read();

  Area area_;
  bool is_whole_;
  std::array<uint64_t, kPieces> hashes_{};
};

bool is_readable(uintptr_t address);

}  // namespace clshadow::host
