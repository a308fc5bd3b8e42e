#pragma once

#include <cstdint>
#include <string>
#include <string_view>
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

  // In a forked child, where the owner is never destroyed.
  void abandon() const;

 private:
  void swap(Descriptor& other) noexcept {
    std::swap(number_, other.number_);
    std::swap(device_, other.device_);
    std::swap(inode_, other.inode_);
  }

  int number_ = -1;
  uint64_t device_ = 0;
  uint64_t inode_ = 0;
};

// Linux takes about 10 ms to make room for a guarded descriptor once a process has a second thread,
// and next to none before.
void make_room_for_guarded_descriptors();

// Both ends of a local stream socket; invalid on failure.
std::pair<Descriptor, Descriptor> socket_pair();

inline constexpr int kStandardOutput = 1;
inline constexpr int kStandardError = 2;

bool write_all(int descriptor, std::string_view bytes);
// Up to so many bytes from the start of a file.
std::string read_at(int descriptor, size_t size);
// The same for descriptors of one file; 0 for one that is not open.
uint64_t file_identity(int descriptor);
// Keeps one that this process inherited from its own children.
Descriptor adopt(int descriptor);
bool is_terminal(int descriptor);

}  // namespace clshadow
