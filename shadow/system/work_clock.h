#pragma once

#include <map>

#include "shadow/system/clock.h"

namespace clshadow {

// How long another process would have taken on a machine with nothing else to do.
class WorkClock {
 public:
  explicit WorkClock(int pid) : pid_(pid) {}

  // The time since the first call. While its threads compute, that is the processor time of the
  // busiest. While they all sleep, as for a GPU or in a deadlock, it is the time on the wall.
  Seconds read();

 private:
  int pid_;
  std::map<int, Seconds> used_;
  Clock::time_point last_ = Clock::now();
  Seconds total_{};
};

}  // namespace clshadow
