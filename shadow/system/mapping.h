#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace clshadow {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

enum class Protection : uint8_t { none, read, write };

// Owns a range of mapped memory. One that could not be made is empty.
class Mapping {
 public:
  Mapping() = default;
  // Zeros that take no memory until they are touched.
  explicit Mapping(size_t size, Protection protection = Protection::write);
  // The same at an address, which must be free.
  static Mapping at(uint64_t address, size_t size);
  // It lies so that the huge pages of the file can be mapped whole.
  static Mapping of_file(int descriptor, uint64_t offset, size_t size, Protection protection);
  // Writes go to a private copy.
  static Mapping copy_of_file(int descriptor, uint64_t offset, size_t size);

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
  static Mapping owning(void* mapped, size_t size);

  char* data_ = nullptr;
  size_t size_ = 0;
};

size_t page_size();
inline uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

bool protect_pages(std::span<char> pages, Protection protection);
void prefer_huge_pages(std::span<char> pages);

}  // namespace clshadow
