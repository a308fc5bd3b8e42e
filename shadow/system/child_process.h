#pragma once

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

#include "shadow/system/environment.h"

namespace clshadow {

struct Command {
  // The first is the program's path.
  std::vector<std::string> arguments;
  Environment environment;
  // The child's descriptors 0, 1, 2 and so on; -1 gives /dev/null. It inherits no others.
  std::vector<int> descriptors;
};

// A child that is killed and reaped with its owner.
class ChildProcess {
 public:
  ChildProcess() = default;
  // Empty on failure, with errno set.
  explicit ChildProcess(const Command& command);
  ChildProcess(ChildProcess&& other) noexcept : pid_(std::exchange(other.pid_, -1)) {}
  ChildProcess& operator=(ChildProcess&& other) noexcept {
    std::swap(pid_, other.pid_);
    return *this;
  }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(); }

  // Kills it and its own children, unless it has ended. Returns waitpid's status.
  int stop();
  explicit operator bool() const { return pid_ > 0; }

 private:
  pid_t pid_ = -1;
};

// Starts a process that the caller cannot notice: it raises no SIGCHLD, no wait() returns it, and
// no atfork handler runs. Returns its pid, or -1 with errno set; errno is 0 if the start was
// killed.
pid_t start_unrelated_process(const Command& command);

// For our own programs to call first: they start with all signals blocked, and with whatever the
// application ignored still ignored.
void restore_signals();

}  // namespace clshadow
