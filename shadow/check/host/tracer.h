#pragma once

#include <deque>

#include "shadow/check/host/allowance.h"

namespace clshadow::host {

// Finds out which bytes a launch touches, by running it in the engine.
class Tracer {
 public:
  Tracer(const Settings& settings, Drivers& drivers, Allowance& allowance)
      : settings_(settings), drivers_(drivers), allowance_(allowance) {}

  void trace(Command& launch, const Call& other);
  // Unrationed. `wanted` says, by allocation, which bytes' places to give. The touches count from
  // the start of their use's area.
  EngineReport run(const Command& launch, std::vector<ByteSet> wanted);
  // Call before the application's memory goes back. It keeps a copy if a later command may need the
  // launch traced and that is affordable. `after` may be empty.
  void keep_or_drop(const SharedCommand& launch, const Memory& after);

 private:
  bool is_worth_keeping(const Command& launch);
  void make_room(uint64_t bytes);

  const Settings& settings_;
  Drivers& drivers_;
  Allowance& allowance_;
  std::deque<std::pair<std::weak_ptr<Command>, uint64_t>> kept_;
  uint64_t kept_bytes_ = 0;
};

// Why no extra run can show anything of the launch, if none can.
std::optional<HostGap> obstacle_to_runs(const Command& launch);

}  // namespace clshadow::host
