#pragma once

#include <memory>
#include <string>

#include "layer/record/call_stacks.h"
#include "layer/record/destination.h"
#include "shadow/capture/channel.h"
#include "shadow/system/child_process.h"

namespace clshadow {

// The checker process, as the layer sees it.
class CheckerLink final : public Destination {
 public:
  CheckerLink();

  [[nodiscard]] Ledger& ledger() override { return *ledger_; }
  SharedCall call_here(const char* function, int32_t status) override {
    return calls_.here(function, status);
  }
  [[nodiscard]] bool is_open() const override { return channel_ != nullptr; }
  void close() override { channel_.reset(); }
  void post(Message message) override;
  [[nodiscard]] size_t unsent_bytes() const override {
    return channel_ ? channel_->unsent_bytes() : 0;
  }
  Exchange exchange() override;
  // The child's copy of the socket would hide the parent's end from the checker.
  void abandon() const override;

 private:
  // Whether the checker has shown no sign of life for several seconds of asking.
  bool is_stalled();
  // Replaces a checker that died, stalled or was cut off.
  void restart();
  void start();
  void give_up(const std::string& why);

  SharedLedger ledger_;
  Command command_;
  Hello hello_;
  CallStacks calls_;
  int pid_ = -1;
  std::unique_ptr<Channel> channel_;
  uint64_t heartbeat_ = 0;
  Clock::time_point last_asked_;
  Seconds silence_{};
  bool ever_beat_ = false;
  bool said_goodbye_ = false;
  int failed_starts_ = 0;
};

}  // namespace clshadow
