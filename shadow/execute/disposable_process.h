#pragma once

#include <memory>
#include <optional>

#include "shadow/capture/channel.h"
#include "shadow/execute/job.h"
#include "shadow/system/child_process.h"
#include "shadow/system/installation.h"
#include "shadow/system/own_programs.h"

namespace clshadow {

// One of our programs that runs foreign code, and so may crash or hang at any time. The thread that
// starts it must outlive it.
class DisposableProcess {
 public:
  // How often a job is tried whose process ends for reasons that may not be the job's.
  static constexpr int kAttempts = 3;

  // Sends the request as its first message. Returns the problem if it cannot be started. In
  // `changes` to the environment, an empty value removes a variable.
  std::optional<std::string> start(Component program, const Environment& changes,
                                   const OpenDevice& request);
  [[nodiscard]] bool is_running() const { return channel_ != nullptr; }
  [[nodiscard]] Channel& channel() const { return *channel_; }
  // `limit` is on the time that it works, so a busy machine does not make it time out.
  Channel::Progress await_message(Seconds limit);
  void stop();

  // Stops a process that gave no answer within `limit`, and says how it ended.
  Outcome bury(Channel::Progress progress, Seconds limit);
  // Whether something else killed the one that was last buried. Asking forgets it.
  bool was_killed() { return std::exchange(was_killed_, false); }
  // What it has written to standard error since the last call.
  std::string take_log() { return log_.take(); }

 private:
  ChildProcess process_;
  std::unique_ptr<Channel> channel_;
  LogFile log_;
  bool was_killed_ = false;
};

}  // namespace clshadow
