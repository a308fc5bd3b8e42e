#include "shadow/check/layer_server.h"

#include "shadow/capture/channel.h"
#include "shadow/capture/layer_protocol.h"
#include "shadow/check/checker.h"
#include "shadow/check/host/host_checker.h"
#include "shadow/model/text.h"
#include "shadow/system/own_programs.h"

namespace clshadow {
namespace {

constexpr size_t kBatchSize = 256;

struct Ticketed {
  uint64_t ticket = 0;
  // Nothing for a launch that only needs releasing.
  std::optional<Capture> capture;
};

using Work = std::variant<Ticketed, JournalPage>;

class LayerServer {
 public:
  LayerServer(Channel& channel, Ledger& ledger, const Hello& hello, const LoadedSettings& loaded)
      : channel_(channel),
        ledger_(ledger),
        hello_(hello),
        loaded_(loaded),
        results_(loaded.settings, ledger, hello.process, hello.started) {}

  void serve() {
    if (hello_.restarted) {
      results_.note("restart",
                    "the checker ended, stalled or was cut off, and has been restarted; any "
                    "launches that it had not finished count as checker-lost");
    } else {
      for (const std::string& error : loaded_.errors)
        results_.note(
            error,
            cat(error, error.ends_with('?') ? "" : ".", " Nothing is checked until it is mended"),
            true);
      for (const std::string& warning : loaded_.warnings)
        results_.note(warning, warning + " It is ignored");
    }
    std::thread checking([this] { check_all(); });
    receive_all();
    queue_.close();
    checking.join();
  }

 private:
  void receive_all() {
    std::map<uint64_t, LaunchBegun> begun;
    while (channel_.receive() == Channel::Progress::done) {
      if (channel_.holds<Goodbye>()) {
        leaving_ = true;
        return;
      }
      if (channel_.holds<LaunchBegun>()) {
        auto message = channel_.take<LaunchBegun>();
        begun.emplace(uint64_t{message.ticket}, std::move(message));
        continue;
      }
      if (channel_.holds<JournalPage>()) {
        queue_.push(channel_.take<JournalPage>());
        continue;
      }
      if (channel_.holds<LaunchCounts>()) {
        for (const auto& [name, launches] : channel_.take<LaunchCounts>().kernels)
          results_.note_launches(name, launches);
        continue;
      }
      if (channel_.holds<SkippedLaunches>()) {
        for (const auto& [kernel, reason, first, count] : channel_.take<SkippedLaunches>().kinds)
          results_.note_skipped(kernel, reason, first, count);
        continue;
      }
      if (channel_.holds<Complaint>()) {
        results_.note("layer", channel_.take<Complaint>().text, true);
        continue;
      }
      auto message = channel_.take<LaunchEnded>();
      auto launch = begun.extract(message.ticket);
      Ticketed work{message.ticket};
      if (launch && !message.withdrawn)
        work.capture = {hello_.process, std::move(launch.mapped().launch),
                        std::move(message.outcome), launch.mapped().call};
      queue_.push(std::move(work));
    }
    // The application died or closed the socket. If it died, one of these may be the cause.
    leaving_ = true;
    for (auto& [ticket, message] : begun)
      queue_.push(
          Ticketed{ticket, Capture{hello_.process,
                                   std::move(message.launch),
                                   {.detail = "the application ended, or closed the layer's "
                                              "socket, before the result came"},
                                   message.call}});
  }

  void check_all() {
    Checker checker(loaded_.settings, results_, Drivers::Launches::live);
    host::HostChecker calls(loaded_.settings, results_, checker.drivers());
    if (loaded_.errors.empty()) checker.warm_up();
    // The shadow replays one lot while the lot before it is checked.
    std::vector<Ticketed> lot;
    do {
      std::vector<Ticketed> next =
          lot.empty() ? take_launches(calls)
                      : take_launches_within(checker.ahead().time_to_spare(), calls);
      std::vector<const Capture*> captures;
      for (Ticketed& launch : next) {
        if (!launch.capture) continue;
        checker.prepare(*launch.capture);
        captures.push_back(&*launch.capture);
      }
      checker.look_ahead(captures);
      check_lot(checker, calls, lot);
      lot = std::move(next);
      // Otherwise it would hold up the next lot too, and that one the lot after it.
      if (checker.ahead().is_held_up()) check_lot(checker, calls, lot);
    } while (!lot.empty() || !queue_.is_over());
    calls.finish();
    checker.finish();
    // Before the executors are stopped, which a field run does not wait for.
    results_.finish(hello_.restarted ? Skip::checker_lost : Skip::unfinished);
    ledger_.summarized = true;
  }

  // Reads the journal's pages on the way.
  std::vector<Ticketed> take_launches(host::HostChecker& calls) {
    std::vector<Ticketed> launches;
    for (Work& work : queue_.pop_some(kBatchSize)) {
      if (auto* page = std::get_if<JournalPage>(&work))
        read(*page, calls);
      else
        launches.push_back(std::move(std::get<Ticketed>(work)));
    }
    return launches;
  }

  std::vector<Ticketed> take_launches_within(Seconds patience, host::HostChecker& calls) {
    const Clock::time_point deadline = from_now(patience);
    while (queue_.has_any(until(deadline)))
      if (auto launches = take_launches(calls); !launches.empty() || Clock::now() >= deadline)
        return launches;
    return {};
  }

  void check_lot(Checker& checker, host::HostChecker& calls, std::vector<Ticketed>& launches) {
    Clock::time_point last_flush = Clock::now();
    for (Ticketed& launch : launches) {
      check_and_release(checker, calls, launch);
      if (&launch != &launches.back() && since(last_flush) < Seconds(1e-3)) continue;
      channel_.flush(from_now(Seconds(1)));
      last_flush = Clock::now();
    }
    launches.clear();
  }

  void read(JournalPage& page, host::HostChecker& calls) {
    for (JournalEntry& entry : page.entries) calls.add(std::move(entry));
    ledger_.unread_entries -= std::ssize(page.entries);
  }

  // A GPU can finish a launch before its entry is sent, and the host checks would have to copy it.
  void await_entry(host::HostChecker& calls, uint64_t ticket, const Launch& launch) {
    constexpr double kBytesCopiedInASecond = 1e9;
    constexpr Seconds kNotWorthWaiting{1e-4};
    const Seconds copying(static_cast<double>(launch.bytes()) / kBytesCopiedInASecond);
    const Clock::time_point deadline = from_now(copying / 2);
    const auto is_page = [](const Work& work) { return std::holds_alternative<JournalPage>(work); };
    while (copying > kNotWorthWaiting && !calls.has_entry_up_to(ticket)) {
      std::optional<Work> page = queue_.pop_first(is_page, until(deadline));
      if (!page) return;
      read(std::get<JournalPage>(*page), calls);
    }
  }

  void check_and_release(Checker& checker, host::HostChecker& calls, Ticketed& launch) {
    Capture* capture = launch.capture ? &*launch.capture : nullptr;
    const CheckedLaunch checked = capture ? check(checker, *capture) : CheckedLaunch();
    if (loaded_.settings.checks_host()) {
      if (capture) await_entry(calls, launch.ticket, capture->launch);
      calls.add_launch(launch.ticket, capture, checked);
    }
    launch.capture.reset();
    channel_.post(
        LaunchReleased{launch.ticket, checked.time.count(),
                       checked.kernel && !checked.kernel->model->facts().may_follow_pointers});
  }

  CheckedLaunch check(Checker& checker, Capture& capture) {
    const bool is_surplus = leaving_ && loaded_.settings.mode == Mode::field &&
                            capture.outcome.completed() && checker.has_checked(capture.launch);
    if (!is_surplus) return checker.check(capture);
    ledger_.skip(Skip::not_sampled);
    return {};
  }

  Channel& channel_;
  Ledger& ledger_;
  const Hello& hello_;
  const LoadedSettings& loaded_;
  Results results_;
  WorkQueue<Work> queue_;
  std::atomic<bool> leaving_ = false;
};

}  // namespace

void serve_layer(int ledger_id) {
  become_checker();
  Channel channel{adopt(kCheckerSocket)};
  const SharedLedger ledger(ledger_id);
  const std::jthread heartbeat([&](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    do ++ledger->heartbeat;
    while (!sleeper.wait_for(lock, stop, Seconds(0.25), [&] { return stop.stop_requested(); }));
  });
  const LoadedSettings loaded = load_settings();
  if (loaded.settings.mode == Mode::field) lower_own_priority();
  if (channel.receive() != Channel::Progress::done) return;
  const auto hello = channel.take<Hello>();
  LayerServer(channel, *ledger, hello, loaded).serve();
}

}  // namespace clshadow
