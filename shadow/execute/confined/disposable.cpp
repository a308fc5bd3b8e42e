#include "shadow/execute/confined/disposable.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "shadow/execute/confined/confine.h"
#include "shadow/system/child_process.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

void prepare_process() {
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

}  // namespace

DeviceOpened confine(const OpenDevice& request) {
  if (request.confine_to.empty()) return {};
  return {.network_denied = deny_network(),
          .writes_denied = deny_writes_outside(request.confine_to)};
}

void run_disposable(void (*serve)(Channel& channel)) {
  try {
    fcntl(kExecutorSocket, F_SETFD, FD_CLOEXEC);
    Channel channel{Descriptor(kExecutorSocket)};
    prepare_process();
    if (channel.receive() == Channel::Progress::done)
      serve(channel);
    else
      write_all(STDERR_FILENO, "clshadow starts this program itself; see `clshadow --help`\n");
  } catch (const std::exception& error) {
    write_all(STDERR_FILENO, error.what());
  }
  // Drivers' exit handlers have nothing to save, and some crash.
  _exit(1);
}

}  // namespace clshadow
