#pragma once

#include <span>
#include <string_view>

#include "shadow/system/clock.h"
#include "shadow/system/descriptor.h"

namespace clshadow {

// Transfers on a local stream socket that never block, each with at most one descriptor.

struct Transferred {
  // 0 if the socket is not ready.
  size_t bytes = 0;
  bool is_closed = false;
  Descriptor arrived;
};

// `attached` is -1 for none.
Transferred send_some(int socket, std::string_view bytes, int attached);
Transferred receive_some(int socket, std::span<char> room);

enum class Readiness : uint8_t { to_receive, to_send };
// False once the deadline has passed. Short waits notice a descriptor that was closed under us.
bool wait_until_ready(int socket, Readiness wanted, Clock::time_point deadline);

}  // namespace clshadow
