#include "shadow/system/descriptor.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace clshadow {

Descriptor::~Descriptor() {
  if (const int number = get(); number >= 0) close(number);
}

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

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  // Room for a burst of small launches; the kernel clips this to its own limit.
  const int buffer_bytes = 4 << 20;
  for (const int end : ends)
    setsockopt(end, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace clshadow
