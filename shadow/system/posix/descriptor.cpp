#include "shadow/system/descriptor.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace clshadow {

Descriptor::~Descriptor() { abandon(); }

void Descriptor::guard() {
  constexpr int kOutOfTheWay = 700;
  if (const int high = fcntl(number_, F_DUPFD_CLOEXEC, kOutOfTheWay); high >= 0) {
    close(number_);
    number_ = high;
  }
  struct stat facts {};
  if (fstat(number_, &facts) != 0) return;
  device_ = facts.st_dev;
  inode_ = facts.st_ino;
}

int Descriptor::get() const {
  if (inode_ == 0) return number_;
  struct stat facts {};
  const bool same =
      fstat(number_, &facts) == 0 && facts.st_dev == device_ && facts.st_ino == inode_;
  return same ? number_ : -1;
}

void make_room_for_guarded_descriptors() { Descriptor(open("/", O_PATH | O_CLOEXEC)).guard(); }

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  // Room for a burst of small launches; the kernel clips this to its own limit.
  const int buffer_bytes = 4 << 20;
  for (const int end : ends)
    setsockopt(end, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void Descriptor::abandon() const {
  if (const int number = get(); number >= 0) close(number);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

std::string read_at(int descriptor, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(pread(descriptor, bytes.data(), size, 0), 0)));
  return bytes;
}

uint64_t file_identity(int descriptor) {
  struct stat facts {};
  return fstat(descriptor, &facts) == 0 ? facts.st_ino : 0;
}

Descriptor adopt(int descriptor) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return Descriptor(descriptor);
}

bool is_terminal(int descriptor) { return isatty(descriptor) == 1; }

}  // namespace clshadow
