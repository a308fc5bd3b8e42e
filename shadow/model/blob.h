#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "shadow/model/pages.h"

namespace clshadow {

// Immutable bytes that are cheap to copy. They live on the heap or in a shared-memory file.
class Blob {
 public:
  // Where another process can map the same bytes. The owner keeps the descriptor open.
  struct Backing {
    int descriptor = -1;
    uint64_t offset = 0;
    // The owner will put other bytes there once it has these back.
    bool is_reused = false;
  };

  Blob() = default;
  explicit Blob(std::string bytes) {
    auto owned = std::make_shared<const std::string>(std::move(bytes));
    bytes_ = *owned;
    owner_ = std::move(owned);
  }
  // In a file, the hashes come after the last whole page.
  Blob(std::shared_ptr<const void> owner, std::string_view bytes, Backing backing,
       PageHashes hashes = {})
      : owner_(std::move(owner)), bytes_(bytes), backing_(backing), hashes_(hashes) {}

  [[nodiscard]] const char* data() const { return bytes_.data(); }
  [[nodiscard]] size_t size() const { return bytes_.size(); }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] std::string_view view() const { return bytes_; }
  [[nodiscard]] const Backing& backing() const { return backing_; }
  // Empty if they are not known.
  [[nodiscard]] PageHashes hashes() const { return hashes_; }

  // A copy that stays valid after the process that lent the shared memory takes it back.
  [[nodiscard]] Blob detached() const {
    return backing_.descriptor < 0 && !backing_.is_reused ? *this : Blob(std::string(bytes_));
  }

  bool operator==(const Blob& other) const {
    if (size() != other.size()) return false;
    if (data() == other.data()) return true;
    return hashes_.empty() || other.hashes_.empty() ? bytes_ == other.bytes_
                                                    : std::ranges::equal(hashes_, other.hashes_);
  }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
  Backing backing_;
  PageHashes hashes_;
};

// The room that `size` bytes take in a file together with their hashes, and where those are.
constexpr size_t size_with_hashes(size_t size) {
  return page_count(size) * (kPageBytes + sizeof(PageHash));
}
inline std::span<PageHash> hashes_behind(char* bytes, size_t size) {
  return {reinterpret_cast<PageHash*>(bytes + page_count(size) * kPageBytes), page_count(size)};
}

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);  // NOLINT(bugprone-sizeof-expression): or a handle
  return value;
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace clshadow
