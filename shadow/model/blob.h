#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace clshadow {

// Immutable bytes that are cheap to copy. They live on the heap or in a shared-memory file.
class Blob {
 public:
  // Where another process can map the same bytes. The owner keeps the descriptor open.
  struct Backing {
    int descriptor = -1;
    uint64_t offset = 0;
  };

  Blob() = default;
  explicit Blob(std::string bytes) {
    auto owned = std::make_shared<const std::string>(std::move(bytes));
    bytes_ = *owned;
    owner_ = std::move(owned);
  }
  Blob(std::shared_ptr<const void> owner, std::string_view bytes, Backing backing)
      : owner_(std::move(owner)), bytes_(bytes), backing_(backing) {}

  [[nodiscard]] const char* data() const { return bytes_.data(); }
  [[nodiscard]] size_t size() const { return bytes_.size(); }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] std::string_view view() const { return bytes_; }
  [[nodiscard]] const Backing& backing() const { return backing_; }

  // A copy that stays valid after the process that lent the shared memory takes it back.
  [[nodiscard]] Blob detached() const {
    return backing_.descriptor < 0 ? *this : Blob(std::string(bytes_));
  }

  bool operator==(const Blob& other) const {
    return size() == other.size() && (data() == other.data() || bytes_ == other.bytes_);
  }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
  Backing backing_;
};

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
