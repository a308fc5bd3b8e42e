#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "shadow/system/mapping.h"

namespace clshadow {

inline constexpr char kMarginByte = '\xa5';

// Room for one allocation, between margins and then guard pages.
class FencedMemory {
 public:
  // Keeps its mapping if that suits. A new one holds zeros. Throws JobFailure.
  void resize(size_t size);
  void reset_margins() const;

  [[nodiscard]] std::span<char> bytes() const { return bytes_; }
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), bytes_.size()}; }
  // Where the margin behind or in front was first written to, counted from the start of `bytes`.
  [[nodiscard]] std::array<std::optional<int64_t>, 2> overruns() const;

 private:
  [[nodiscard]] std::array<std::span<char>, 2> margins() const;

  Mapping mapping_;
  std::span<char> bytes_;
  size_t capacity_ = 0;
};

}  // namespace clshadow
