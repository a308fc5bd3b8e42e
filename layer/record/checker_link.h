#pragma once

#include <memory>
#include <string>

#include "shadow/capture/channel.h"
#include "shadow/capture/layer_protocol.h"
#include "shadow/capture/ledger.h"
#include "shadow/system/child_process.h"

namespace clshadow {

// The checker process, as the layer sees it. After construction, for one thread.
class CheckerLink {
 public:
  CheckerLink();

  [[nodiscard]] Ledger& ledger() const { return *ledger_; }
  // Null once there is no hope of a checker.
  [[nodiscard]] Channel* channel() const { return channel_.get(); }
  // Whether the checker has shown no sign of life for several seconds of asking.
  bool is_stalled();
  // Replaces a checker that died, stalled or was cut off. What it had not finished is lost.
  void restart();
  void note_progress() { failed_starts_ = 0; }
  void close() { channel_.reset(); }
  // In a forked child, whose copy of the socket would hide the parent's end from the checker.
  void abandon() const;

 private:
  void start();
  void give_up(const std::string& why);

  SharedLedger ledger_;
  Command command_;
  Hello hello_;
  pid_t pid_ = -1;
  std::unique_ptr<Channel> channel_;
  uint64_t heartbeat_ = 0;
  Clock::time_point last_asked_;
  Seconds silence_{};
  bool ever_beat_ = false;
  int failed_starts_ = 0;
};

}  // namespace clshadow
