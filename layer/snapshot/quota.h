#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

namespace clshadow {

// A limit on some kind of memory. Any thread may take a share, which may outlive the quota.
class Quota {
 public:
  class Share {
   public:
    Share() = default;
    Share(Share&& other) noexcept
        : used_(std::move(other.used_)), bytes_(std::exchange(other.bytes_, 0)) {}
    Share& operator=(Share&& other) noexcept {
      used_.swap(other.used_);
      std::swap(bytes_, other.bytes_);
      return *this;
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      if (used_) *used_ -= bytes_;
    }
    [[nodiscard]] uint64_t bytes() const { return bytes_; }
    explicit operator bool() const { return bytes_ > 0; }

   private:
    friend Quota;
    std::shared_ptr<std::atomic<uint64_t>> used_;
    uint64_t bytes_ = 0;
  };

  explicit Quota(uint64_t limit) : limit_(limit) {}

  // All of `bytes`, or nothing.
  Share take(uint64_t bytes) {
    Share share;
    for (uint64_t used = *used_; !share && bytes > 0 && bytes <= limit_ - used;)
      if (used_->compare_exchange_weak(used, used + bytes)) share.bytes_ = bytes;
    share.used_ = used_;
    return share;
  }
  [[nodiscard]] uint64_t left() const { return limit_ - *used_; }

 private:
  const uint64_t limit_;
  const std::shared_ptr<std::atomic<uint64_t>> used_ = std::make_shared<std::atomic<uint64_t>>();
};

}  // namespace clshadow
