#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <utility>

#include "shadow/system/descriptor.h"

namespace clshadow {

// Owns a range of mapped memory.
class Mapping {
 public:
  Mapping() = default;
  // The arguments are mmap's. Empty on failure.
  Mapping(size_t size, int protection, int flags, int descriptor = -1, uint64_t offset = 0,
          void* address = nullptr);
  Mapping(Mapping&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }
  explicit operator bool() const { return data_ != nullptr; }

 private:
  char* data_ = nullptr;
  size_t size_ = 0;
};

size_t page_size();
inline uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

// The size that `ulimit -f` lets a file reach, even one in memory. Past it comes SIGXFSZ.
uint64_t file_size_limit();
// If not, errno says so.
bool within_file_size_limit(uint64_t size);
// A nameless, zero-filled file in memory. On failure it is invalid, and errno says why.
Descriptor memory_file(const char* purpose, uint64_t size);

}  // namespace clshadow
