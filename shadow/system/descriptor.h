#pragma once

#include <sys/types.h>

#include <utility>

namespace clshadow {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept { swap(other); }
  Descriptor& operator=(Descriptor&& other) noexcept {
    Descriptor(std::move(other)).swap(*this);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  // For use inside an application, which may close any descriptor and reuse its number: moves to
  // a high number, and from then on is -1 unless the number still names the same file.
  void guard();

  [[nodiscard]] int get() const;
  explicit operator bool() const { return get() >= 0; }

 private:
  void swap(Descriptor& other) noexcept {
    std::swap(number_, other.number_);
    std::swap(device_, other.device_);
    std::swap(inode_, other.inode_);
  }

  int number_ = -1;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

// Both ends of a local stream socket; invalid on failure.
std::pair<Descriptor, Descriptor> socket_pair();

}  // namespace clshadow
