#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "shadow/system/clock.h"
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

  struct End {
    // By SIGKILL or SIGTERM.
    bool was_killed = false;
    // "Segmentation fault", or "exit status 1".
    std::string cause;
  };
  // Kills it and its own children, unless it has ended.
  End stop();
  [[nodiscard]] int pid() const { return pid_; }
  explicit operator bool() const { return pid_ > 0; }

 private:
  int pid_ = -1;
};

// Starts a process that the caller cannot notice: it raises no SIGCHLD, no wait() returns it, and
// no atfork handler runs. Returns its pid, or -1 with errno set; errno is 0 if the start was
// killed.
int start_unrelated_process(const Command& command);

// For our own programs to call first: they start with all signals blocked, and with whatever the
// application ignored still ignored.
void restore_signals();
// A closed standard error or a file that is too large must not end a check.
void survive_failed_writes();

// The words of another process's command line, if it is running.
std::vector<std::string> command_of(int pid);
std::vector<int> child_processes();
void kill_process(int pid);

}  // namespace clshadow
