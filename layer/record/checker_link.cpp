#include "layer/record/checker_link.h"

#include <algorithm>
#include <cerrno>

#include "layer/record/message.h"
#include "shadow/model/text.h"
#include "shadow/system/installation.h"
#include "shadow/system/this_process.h"

namespace clshadow {

CheckerLink::CheckerLink() {
  const auto program = locate(Component::command);
  if (!program) {
    give_up(
        "the clshadow program is not beside libclshadow.so or under the same prefix; copy "
        "clshadow, clshadow-executor and clshadow-engine there");
    return;
  }
  if (ledger_.id() < 0) {
    give_up("the system gives no System V shared memory; if it has run out, raise kernel.shmmni");
    return;
  }
  command_ = {{program->string(), "serve-layer", cat(ledger_.id())}, current_environment(), {}};
  command_.environment.erase("LD_PRELOAD");
  // A restarted checker must find the same files wherever the application has moved to.
  for (const char* name : {"CLSHADOW_CONFIG", "CLSHADOW_OUT"})
    if (const auto path = variable(name); path && !path->starts_with('~'))
      command_.environment[name] = fs::absolute(trim(*path));
  hello_ = {this_process(program_name()),
            static_cast<uint64_t>(std::chrono::system_clock::now().time_since_epoch().count())};
  start();
}

void CheckerLink::give_up(const std::string& why) {
  ledger_.end_with_last_user();
  channel_.reset();
  print_message(cat("error: cannot start the checker, so launches are not checked: ", why));
}

void CheckerLink::start() {
  auto [ours, theirs] = socket_pair();
  if (!ours) return give_up(cat(error_text(), "; raise `ulimit -n`"));
  command_.descriptors = {-1, -1, kStandardError, theirs.get()};
  // Where standard error was closed, its number may now be one of our own sockets.
  if (ours.get() == kStandardError || theirs.get() == kStandardError) command_.descriptors[2] = -1;
  ours.guard();
  pid_ = start_unrelated_process(command_);
  if (pid_ < 0 && errno == 0) return restart();
  if (pid_ < 0)
    return give_up(cat(command_.arguments[0], ": ", error_text(), "; run `clshadow doctor`"));
  heartbeat_ = ledger_->heartbeat;
  ever_beat_ = false;
  silence_ = {};
  channel_ = std::make_unique<Channel>(std::move(ours));
  channel_->post(hello_);
  channel_->flush(Clock::now());
}

bool CheckerLink::is_stalled() {
  // Long gaps between our own looks, as in a debugger or a suspended machine, do not count.
  silence_ += std::min(since(std::exchange(last_asked_, Clock::now())), Seconds(0.1));
  if (const uint64_t beat = ledger_->heartbeat; beat != heartbeat_) {
    heartbeat_ = beat;
    ever_beat_ = true;
    silence_ = {};
  }
  return silence_ > Seconds(ever_beat_ ? 5 : 15);
}

void CheckerLink::restart() {
  constexpr int kMostFailedStarts = 30;
  // The checker is not our child, so its pid may have gone to another process since.
  if (command_of(pid_) == command_.arguments) kill_process(pid_);
  said_goodbye_ = false;
  ledger_.end_with_last_user();
  channel_.reset();
  if (++failed_starts_ == kMostFailedStarts)
    return give_up(cat(command_.arguments[0],
                       " keeps ending before it checks anything; run `clshadow doctor`"));
  hello_.restarted = true;
  ledger_->summarized = false;
  ledger_->unread_entries = 0;
  start();
}

void CheckerLink::abandon() const {
  if (channel_) channel_->abandon();
}

void CheckerLink::post(Message message) {
  said_goodbye_ |= std::holds_alternative<Goodbye>(message);
  if (channel_) std::visit([&](const auto& one) { channel_->post(one); }, message);
}

Destination::Exchange CheckerLink::exchange() {
  using Progress = Channel::Progress;
  constexpr Seconds kLongestFlush{5e-3};
  if (!channel_) return {};
  const Progress sending = channel_->flush(from_now(kLongestFlush));
  Exchange done{.is_flushed = sending != Progress::timed_out};
  Progress receiving = Progress::done;
  while ((receiving = channel_->receive(Clock::time_point())) == Progress::done) {
    done.released.push_back(channel_->take<LaunchReleased>());
    failed_starts_ = 0;
  }
  done.has_ended = sending == Progress::closed || receiving == Progress::closed || is_stalled();
  if (done.has_ended && said_goodbye_ && ledger_->summarized)
    close();
  else if (done.has_ended)
    restart();
  return done;
}

}  // namespace clshadow
