#include "layer/record/lifecycle.h"

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "layer/never_destroyed.h"
#include "layer/quietly.h"
#include "layer/record/capture_writer.h"
#include "shadow/system/this_process.h"

#ifndef CLSHADOW_RECORDS_ONLY
#include "layer/record/checker_link.h"
#include "shadow/system/installation.h"
#endif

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
    if constexpr (kThreadsOutliveExit)
      if (is_main_thread()) drain();
  }
};

void watch_this_thread() {
  if constexpr (kThreadsOutliveExit) thread_local const DrainAtExit watcher;
}

void finish() {
  Recorder* running = running_recorder();
  if (auto* last_words = process().last_words.load(); running && last_words) quietly(last_words);
  if (running && !process().ended.exchange(true)) quietly([&] { running->finish(); });
}

// A handler that a library's constructor registered runs after all destructors, so the loader's may
// have made us finish already.
void finish_at_exit(int status) {
  if (Recorder* running = running_recorder(); running && !kThreadsOutliveExit) {
    process().ended = true;
    quietly([&] { running->finish_alone(); });
  }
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
  launchers().forget_ledger();
  process().starting = new std::mutex;
}

std::unique_ptr<Destination> make_destination() {
#ifndef CLSHADOW_RECORDS_ONLY
  if (layer_settings().settings.mode != Mode::capture) return std::make_unique<CheckerLink>();
#endif
  return std::make_unique<CaptureWriter>(layer_settings());
}

LoadedSettings settings_for_this_build() {
  LoadedSettings loaded = load_settings();
#ifdef CLSHADOW_RECORDS_ONLY
  if (std::exchange(loaded.settings.mode, Mode::capture) != Mode::capture &&
      loaded.in_force["mode"].source != "default")
    loaded.warnings.push_back(loaded.in_force["mode"].source +
                              ": this build only saves launches, for `clshadow replay` to check.");
#endif
  return loaded;
}

[[gnu::cold, gnu::noinline]] void start_recorder() {
  const std::lock_guard lock(*process().starting);
  if (!process().recorder)
    quietly(
        [] { process().recorder = new Recorder(layer_settings().settings, make_destination()); });
}

}  // namespace

const LoadedSettings& layer_settings() {
  static const LoadedSettings& loaded = *new LoadedSettings(settings_for_this_build());
  return loaded;
}

void begin_lifecycle(void (*last_words)()) {
  process().last_words = last_words;
#ifndef CLSHADOW_RECORDS_ONLY
  locate(Component::command);
  make_room_for_guarded_descriptors();
#endif
  watch_this_thread();
  call_at_exit(finish_at_exit);
  call_in_forked_child(forget_parent);
}

void end_lifecycle() { kThreadsOutliveExit ? finish() : finish_at_exit(-1); }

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
  if (kThreadsOutliveExit && process().handlers.fetch_add(1) < kMostHandlers) std::atexit(drain);
}

}  // namespace clshadow
