#include "shadow/system/socket.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "shadow/model/blob.h"

namespace clshadow {
namespace {

struct SocketTransfer {
  SocketTransfer(const char* data, size_t size) : part{const_cast<char*>(data), size} {
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  iovec part;
  msghdr header{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
};

}  // namespace

Transferred send_some(int socket, std::string_view bytes, int attached) {
  SocketTransfer transfer(bytes.data(), bytes.size());
  cmsghdr* rights = CMSG_FIRSTHDR(&transfer.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof attached);
  std::memcpy(CMSG_DATA(rights), &attached, sizeof attached);
  if (attached < 0) transfer.header.msg_controllen = 0;
  const ssize_t count = sendmsg(socket, &transfer.header, MSG_NOSIGNAL | MSG_DONTWAIT);
  if (count > 0) return {static_cast<size_t>(count)};
  return {.is_closed = errno != EAGAIN && errno != EINTR && errno != ETOOMANYREFS};
}

Transferred receive_some(int socket, std::span<char> room) {
  SocketTransfer transfer(room.data(), room.size());
  const ssize_t count = recvmsg(socket, &transfer.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (count <= 0) return {.is_closed = count == 0 || (errno != EAGAIN && errno != EINTR)};
  cmsghdr* rights = CMSG_FIRSTHDR(&transfer.header);
  return {static_cast<size_t>(count), (transfer.header.msg_flags & MSG_CTRUNC) != 0,
          Descriptor(rights ? load<int>(reinterpret_cast<const char*>(CMSG_DATA(rights))) : -1)};
}

bool wait_until_ready(int socket, Readiness wanted, Clock::time_point deadline) {
  const double left = until(deadline).count();
  if (left <= 0) return false;
  pollfd watch{socket, static_cast<short>(wanted == Readiness::to_send ? POLLOUT : POLLIN), 0};
  poll(&watch, 1, static_cast<int>(std::min(left, 1.0) * 1000) + 1);
  return true;
}

}  // namespace clshadow
