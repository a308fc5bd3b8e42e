#include "shadow/system/this_process.h"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <thread>

namespace clshadow {

uint32_t process_id() { return static_cast<uint32_t>(getpid()); }

std::string program_name() {
#ifdef __ANDROID__
  return getprogname();
#else
  return program_invocation_short_name;
#endif
}

Process this_process(std::string name) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return {process_id(), std::move(name), host.data()};
}

bool start_quiet_thread(const char* name, std::function<void()> work) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  bool started = true;
  try {
    std::thread([name, work = std::move(work)] {
      pthread_setname_np(pthread_self(), name);
      work();
    }).detach();
  } catch (const std::exception&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return started;
}

int64_t coarse_now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void call_at_exit(void (*last)(int status)) {
  static auto* const handler = last;
#ifdef __ANDROID__
  std::atexit([] { handler(-1); });
#else
  on_exit([](int status, void* /*unused*/) { handler(status); }, nullptr);
#endif
}

void call_in_forked_child(void (*first)()) { pthread_atfork(nullptr, nullptr, first); }

bool is_main_thread() { return gettid() == getpid(); }

}  // namespace clshadow
