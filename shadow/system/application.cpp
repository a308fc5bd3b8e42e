#include "shadow/system/application.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "shadow/model/text.h"
#include "shadow/system/descriptor.h"
#include "shadow/system/exec_lists.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

// Not ChildProcess: the application keeps our terminal, descriptors and signal mask.
pid_t start(std::vector<std::string> command, const Environment& environment,
            const sigset_t& mask) {
  std::vector<std::string> variables = assignments_of(environment);
  auto [ours, theirs] = socket_pair();
  const pid_t pid = ours ? fork() : -1;
  if (pid == 0) {
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    execvpe(command[0].c_str(), pointers_to(command).data(), pointers_to(variables).data());
    const int cause = errno;
    write_all(theirs.get(), cat(cause));
    _exit(1);
  }
  if (pid < 0) throw std::runtime_error(cat("cannot start a process: ", error_text()));
  theirs = Descriptor();
  // A successful exec closes the socket with nothing said.
  fcntl(ours.get(), F_SETFL, 0);
  std::string cause(16, '\0');
  if (read(ours.get(), cause.data(), cause.size()) <= 0) return pid;
  throw std::system_error(std::stoi(cause), std::generic_category());
}

// Reaps adopted orphans too. Returns the status of `wanted`, if it has ended.
std::optional<int> reap(pid_t wanted) {
  std::optional<int> result;
  int status = 0;
  while (const pid_t pid = std::max(waitpid(-1, &status, WNOHANG), 0))
    if (pid == wanted) result = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

sigset_t watched_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    // What `nohup` made us ignore stays ignored.
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  return signals;
}

}  // namespace

Application::Application(std::vector<std::string> command, const Environment& environment) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t signals = watched_signals();
  sigset_t original;
  pthread_sigmask(SIG_BLOCK, &signals, &original);
  pid_ = start(std::move(command), environment, original);
  // A closed standard error must not replace the verdict.
  std::signal(SIGPIPE, SIG_IGN);
}

int Application::wait() const {
  const sigset_t signals = watched_signals();
  for (;;) {
    if (const auto status = reap(pid_)) return *status;
    siginfo_t info{};
    const int number = sigwaitinfo(&signals, &info);
    // The terminal has sent its keys' signals to the application already.
    const bool from_keyboard = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (number > 0 && number != SIGCHLD && !from_keyboard) kill(pid_, number);
  }
}

bool Application::is_interrupted_within(Seconds pause) {
  const sigset_t signals = watched_signals();
  const timespec limit{0, static_cast<long>(pause.count() * 1e9)};
  const int number = sigtimedwait(&signals, nullptr, &limit);
  reap(-1);
  return number == SIGINT || number == SIGTERM || number == SIGQUIT || number == SIGHUP;
}

}  // namespace clshadow
