#pragma once

#include <map>

#include "shadow/replay/subject.h"

namespace clshadow {

// The layer cannot read a program's variables without changing the program. So their values are
// those that the replays of the program's launches have left, as long as none was missed.
class ProgramVariables {
 public:
  // Call for every launch, in order. Adds the variables that its kernel uses, if their values are
  // known. Until `keep` is called, they then count as lost.
  void supply(Capture& capture, const KernelModel& model, const Runner& runner);
  // Takes the values that the shadow left.
  void keep(const Subject& replayed);

 private:
  struct Series {
    uint64_t next_turn = 0;
    bool is_lost = false;
    // Rounding or the order of atomics may have left other values on the primary.
    bool may_have_drifted = false;
    std::map<std::string, Blob> values;
  };

  // By the process and Launch::series.
  std::map<std::pair<uint32_t, uint64_t>, Series> series_;
  Series* supplied_ = nullptr;
};

}  // namespace clshadow
