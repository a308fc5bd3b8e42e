#include "shadow/system/child_process.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>

#include "shadow/model/text.h"
#include "shadow/system/exec_lists.h"
#include "shadow/system/files.h"
#include "shadow/system/mapping.h"

// glibc's own name for clone. Sanitizers intercept the public one and take it for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace clshadow {
namespace {

constexpr size_t kStackBytes = size_t{64} << 10;
constexpr int kMostDescriptors = 8;

// Shared with children that borrow the caller's memory until they exec or end, so they make plain
// system calls only. posix_spawn works this way too, but always signals the caller.
struct SpawnPlan {
  char** arguments;
  char** environment;
  const int* descriptors;
  int descriptor_count;
  char* stack_top;
  pid_t pid;
  int error;
};

__attribute__((no_sanitize("address", "thread"))) int become_program(void* raw) {
  auto* plan = static_cast<SpawnPlan*>(raw);
  // A session of its own keeps the terminal's Ctrl-C away, and makes its children one group.
  syscall(SYS_setsid);
  long copies[kMostDescriptors];  // NOLINT(modernize-avoid-c-arrays): no library calls here
  for (int i = 0; i < plan->descriptor_count; ++i)
    copies[i] = syscall(SYS_fcntl, plan->descriptors[i], F_DUPFD, plan->descriptor_count);
  for (int i = 0; i < plan->descriptor_count; ++i) {
    syscall(SYS_close, i);
    if (copies[i] >= 0)
      syscall(SYS_dup3, copies[i], i, 0);
    else
      syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
  }
  if (syscall(SYS_close_range, plan->descriptor_count, ~0U, 0) != 0)
    for (int i = plan->descriptor_count; i < 4096; ++i) syscall(SYS_close, i);
  syscall(SYS_execve, plan->arguments[0], plan->arguments, plan->environment);
  plan->error = errno;
  return 127;
}

__attribute__((no_sanitize("address", "thread"))) int start_program(void* raw) {
  auto* plan = static_cast<SpawnPlan*>(raw);
  plan->pid = __clone(become_program, plan->stack_top, CLONE_VM | CLONE_VFORK | SIGCHLD, plan);
  if (plan->pid < 0) plan->error = errno;
  return 0;
}

int wait_for(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, __WALL) < 0 && errno == EINTR) {
  }
  return status;
}

// The program starts with every signal blocked: the caller's handlers must not run in a child.
pid_t spawn(const Command& command, bool unrelated) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables = assignments_of(command.environment);
  std::vector<char*> argument_pointers = pointers_to(arguments);
  std::vector<char*> variable_pointers = pointers_to(variables);
  const Mapping stacks(2 * kStackBytes);
  if (!stacks || command.descriptors.size() > kMostDescriptors) return -1;
  SpawnPlan plan{argument_pointers.data(),
                 variable_pointers.data(),
                 command.descriptors.data(),
                 static_cast<int>(command.descriptors.size()),
                 stacks.data() + kStackBytes,
                 -1,
                 0};

  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  if (unrelated) {
    // With no exit signal, only a wait that asks for clones sees this go-between.
    const pid_t go_between =
        __clone(start_program, stacks.data() + stacks.size(), CLONE_VM | CLONE_VFORK, &plan);
    if (go_between < 0)
      plan.error = errno;
    else
      wait_for(go_between);
  } else {
    start_program(&plan);
    if (plan.error != 0 && plan.pid > 0) wait_for(plan.pid);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  errno = plan.error;
  return plan.error == 0 ? plan.pid : -1;
}

}  // namespace

ChildProcess::ChildProcess(const Command& command) : pid_(spawn(command, false)) {}

ChildProcess::End ChildProcess::stop() {
  if (pid_ <= 0) return {};
  kill(-pid_, SIGKILL);
  const int status = wait_for(std::exchange(pid_, -1));
  if (!WIFSIGNALED(status)) return {false, cat("exit status ", WEXITSTATUS(status))};
  const int number = WTERMSIG(status);
  const char* name = sigdescr_np(number);
  return {number == SIGKILL || number == SIGTERM, name ? name : cat("signal ", number)};
}

pid_t start_unrelated_process(const Command& command) { return spawn(command, true); }

void survive_failed_writes() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void restore_signals() {
  struct sigaction by_default {};
  by_default.sa_handler = SIG_DFL;
  for (int number = 1; number < NSIG; ++number) sigaction(number, &by_default, nullptr);
  survive_failed_writes();
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

std::vector<std::string> command_of(int pid) {
  std::ifstream file(cat("/proc/", pid, "/cmdline"));
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

std::vector<int> child_processes() {
  std::vector<int> children;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    // "pid (name) state parent ..."
    std::string status;
    std::ifstream file(entry->path() / "stat");
    std::getline(file, status);
    const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
    if (fields.size() > 2 && fields[2] == cat(getpid())) children.push_back(std::stoi(status));
  }
  return children;
}

void kill_process(int pid) { kill(pid, SIGKILL); }

}  // namespace clshadow
