#include "shadow/cli/supervise.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "shadow/cli/checker_watch.h"
#include "shadow/cli/exit_status.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/system/descriptor.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

// Not ChildProcess: the application keeps our terminal, descriptors and signal mask.
pid_t start(std::vector<std::string> command, const Environment& environment,
            const sigset_t& mask) {
  std::vector<std::string> variables;
  variables.reserve(environment.size());
  for (const auto& [name, value] : environment) variables.push_back(cat(name, '=', value));
  auto [ours, theirs] = socket_pair();
  const pid_t pid = ours ? fork() : -1;
  if (pid == 0) {
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    execvpe(command[0].c_str(), null_terminated(command).data(), null_terminated(variables).data());
    const int cause = errno;
    write_all(theirs.get(), cat(cause));
    _exit(kWrongCall);
  }
  if (pid < 0) throw std::runtime_error(cat("cannot start a process: ", error_text()));
  theirs = Descriptor();
  // A successful exec closes the socket with nothing said.
  fcntl(ours.get(), F_SETFL, 0);
  std::string cause(16, '\0');
  if (read(ours.get(), cause.data(), cause.size()) <= 0) return pid;
  throw WrongCall(
      cat("cannot run `", command[0], "`: ", std::generic_category().message(std::stoi(cause))));
}

// Reaps adopted orphans too. Returns the status of `wanted`, if it has ended.
std::optional<int> reap(pid_t wanted) {
  std::optional<int> result;
  int status = 0;
  while (const pid_t pid = std::max(waitpid(-1, &status, WNOHANG), 0))
    if (pid == wanted) result = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

int wait_for_application(pid_t application, const sigset_t& signals) {
  for (;;) {
    if (const auto status = reap(application)) return *status;
    siginfo_t info{};
    const int number = sigwaitinfo(&signals, &info);
    // The terminal has sent its keys' signals to the application already.
    const bool from_keyboard = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (number > 0 && number != SIGCHLD && !from_keyboard) kill(application, number);
  }
}

// One line on a terminal. The cursor stays at its start, so that a finding writes over it.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(const std::string& text) {
    if (on_terminal_ && std::exchange(shown_, text) != text)
      write_all(STDERR_FILENO, cat("\033[K", text, '\r'));
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) == 1 && variable("TERM") != "dumb";
  std::string shown_;
};

void wait_for_checkers(const sigset_t& signals) {
  constexpr timespec kPause{0, 100'000'000};
  CheckerWatch watch;
  ProgressLine line;
  for (auto progress = watch.look(); progress.busy > 0; progress = watch.look()) {
    line.show(cat("clshadow: done with ", progress.concluded, " of ",
                  counted(progress.launches, "launch"), "..."));
    const int number = sigtimedwait(&signals, nullptr, &kPause);
    reap(-1);
    if (number == SIGINT || number == SIGTERM || number == SIGQUIT || number == SIGHUP) {
      watch.kill_all();
      return log_warning("interrupted before the checks had ended");
    }
  }
}

}  // namespace

int supervise(std::vector<std::string> command, const Environment& environment) {
  // Checkers leave their application at once, and so become our children.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    // What `nohup` made us ignore stays ignored.
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  sigset_t original;
  pthread_sigmask(SIG_BLOCK, &signals, &original);
  const pid_t application = start(std::move(command), environment, original);
  // A closed standard error must not replace the verdict.
  std::signal(SIGPIPE, SIG_IGN);
  const int status = wait_for_application(application, signals);
  wait_for_checkers(signals);
  return status;
}

}  // namespace clshadow
