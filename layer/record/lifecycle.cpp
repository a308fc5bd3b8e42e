#include "layer/record/lifecycle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "layer/never_destroyed.h"
#include "layer/quietly.h"
#include "shadow/system/installation.h"

namespace clshadow {
namespace {

struct ProcessState {
  std::atomic<Recorder*> recorder = nullptr;
  std::atomic<bool> ended = false;
  std::atomic<int> handlers = 0;
  std::atomic<void (*)()> last_words = nullptr;
  // A pointer, so that a forked child can leave behind one that another thread held.
  std::mutex* starting = new std::mutex;
};

ProcessState& process() { return never_destroyed<ProcessState>(); }

void drain() {
  if (Recorder* running = running_recorder()) quietly([&] { running->drain(); });
}

// exit() destroys its thread's thread_locals before it runs any handler.
struct DrainAtExit {
  DrainAtExit() = default;
  DrainAtExit(const DrainAtExit&) = delete;
  DrainAtExit& operator=(const DrainAtExit&) = delete;
  ~DrainAtExit() {
    if (gettid() == getpid()) drain();
  }
};

void watch_this_thread() { thread_local const DrainAtExit watcher; }

void finish() {
  Recorder* running = running_recorder();
  if (running) quietly(process().last_words.load());
  if (running && !process().ended.exchange(true)) quietly([&] { running->finish(); });
}

// A handler that a library's constructor registered runs after all destructors, so the loader's may
// have made us finish already.
void finish_at_exit(int status, void* /*unused*/) {
  finish();
  Recorder* finished = process().recorder;
  // The parent sees only the lowest byte.
  if (!finished || (status & 0xff) != 0) return;
  const Settings& settings = layer_settings().settings;
  const Ledger& ledger = finished->ledger();
  if (ledger.findings == 0 && !(settings.warnings_fail && ledger.warnings > 0)) return;
  // glibc runs the remaining handlers, flushes, and ends with the later status.
  if (const auto exitcode = settings.exitcode)
    std::exit(*exitcode);  // NOLINT(concurrency-mt-unsafe)
}

// The child has none of our threads, and the parent's checker is not its own.
void forget_parent() {
  if (Recorder* inherited = process().recorder.exchange(nullptr)) inherited->abandon();
  process().starting = new std::mutex;
}

[[gnu::cold, gnu::noinline]] void start_recorder() {
  const std::lock_guard lock(*process().starting);
  if (!process().recorder)
    quietly([] { process().recorder = new Recorder(layer_settings().settings); });
}

}  // namespace

const LoadedSettings& layer_settings() {
  static const LoadedSettings& loaded = *new LoadedSettings(load_settings());
  return loaded;
}

void keep_library_loaded(const void* address_in_it) {
  Dl_info library{};
  if (dladdr(address_in_it, &library) != 0)
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void begin_lifecycle(void (*last_words)()) {
  process().last_words = last_words;
  locate(Component::command);
  watch_this_thread();
  on_exit(finish_at_exit, nullptr);
  pthread_atfork(nullptr, nullptr, forget_parent);
}

void end_lifecycle() { finish(); }

Recorder* running_recorder() { return process().ended ? nullptr : process().recorder.load(); }

Recorder* recorder() {
  if (!process().recorder) start_recorder();
  return running_recorder();
}

cl_int after_waiting(cl_int status) noexcept {
  if (Recorder* running = running_recorder()) quietly([&] { running->hand_over_finished(); });
  return status;
}

void drain_before_driver_exits() {
  constexpr int kMostHandlers = 4096;
  watch_this_thread();
  if (process().handlers.fetch_add(1) < kMostHandlers) std::atexit(drain);
}

}  // namespace clshadow
