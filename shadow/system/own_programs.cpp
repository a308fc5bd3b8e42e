#include "shadow/system/own_programs.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "shadow/system/child_process.h"
#include "shadow/system/library.h"
#include "shadow/system/memory_file.h"

namespace clshadow {

void become_checker() {
  restore_signals();
  prctl(PR_SET_NAME, "clshadow-check");
  // The application may have lowered its own limit.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void become_disposable() {
  restore_signals();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Crashes are routine here, and when memory runs out this process should go first.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  if (const Descriptor score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)); score)
    write_all(score.get(), "1000");
  // PoCL keeps a whole group's private arrays on one thread's stack.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{128} << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

void lower_own_priority() { setpriority(PRIO_PROCESS, 0, 19); }

// The scheduler lets a thread with shorter turns interrupt one with longer turns.
void give_way_to_waking_threads() {
  // The kernel's sched_attr, whose header cannot be included beside the C library's.
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t turn_nanoseconds, deadline, period;
  } own{};
  // A low priority gives way already, and long turns would only make its rare ones felt more.
  if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0 || own.policy != SCHED_OTHER ||
      own.nice > 0)
    return;
  own.turn_nanoseconds = 20'000'000;
  syscall(SYS_sched_setattr, 0, &own, 0);
}

unsigned allowed_cores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

void call_on_first_interrupt(void (*handler)(int signal)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void call_on_memory_fault(bool (*handler)(uintptr_t address)) {
  static bool (*current)(uintptr_t) = nullptr;
  current = handler;
  struct sigaction ours {};
  ours.sa_sigaction = [](int signal, siginfo_t* facts, void* /*context*/) {
    // The access comes again either way.
    if (!current(reinterpret_cast<uintptr_t>(facts->si_addr)))
      std::ignore = std::signal(signal, SIG_DFL);
  };
  ours.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &ours, nullptr);
}

bool can_read(const fs::path& path) { return access(path.c_str(), R_OK) == 0; }
bool can_write_in(const fs::path& folder) { return access(folder.c_str(), W_OK | X_OK) == 0; }

bool can_execute(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

Descriptor open_to_append(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
}

Descriptor open_to_replace(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
}

std::optional<fs::path> make_unique_folder(const fs::path& start) {
  std::string name = start.string() + "XXXXXX";
  return mkdtemp(name.data()) ? std::optional<fs::path>(name) : std::nullopt;
}

bool LogFile::open() {
  file_ = memory_file("clshadow-log", 0);
  return file_ && fcntl(file_.get(), F_SETFL, O_APPEND) == 0;
}

std::string LogFile::take() {
  constexpr off_t kLongest = 8 << 20;
  const off_t size = std::clamp<off_t>(lseek(file_.get(), 0, SEEK_END), 0, kLongest);
  std::string text = read_at(file_.get(), static_cast<size_t>(size));
  if (ftruncate(file_.get(), 0) != 0) file_ = Descriptor();
  return text;
}

fs::path dynamic_linker() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
  return library_holding(reinterpret_cast<void*>(getauxval(AT_BASE)));
}

}  // namespace clshadow
