#include "layer/record/message.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow {

void print_message(const std::string& message) {
  sigset_t pipe_signal;
  sigset_t previous;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_signal, &previous);
  const timespec at_once{};
  if (!write_all(STDERR_FILENO, cat("clshadow: ", message, '\n')) && errno == EPIPE)
    sigtimedwait(&pipe_signal, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

}  // namespace clshadow
