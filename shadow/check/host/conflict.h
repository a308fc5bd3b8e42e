#pragma once

#include "shadow/check/host/command.h"

namespace clshadow::host {

// Bytes that two commands both touch, where the outcome depends on which comes first.
struct Conflict {
  struct Side {
    Step::Action action = Step::Action::read;
    std::optional<Place> place;
  };

  ByteSet bytes;
  Side earlier;
  Side later;
};

// Asks what kernels really touch only if their source leaves a conflict possible.
std::optional<Conflict> conflict_between(Command& earlier, const Use& earlier_use, Command& later,
                                         const Use& later_use, HostServices& services);

// "bytes 0-63 of buffer 2". `bytes` count from the start of the storage, and the text from the
// start of the object.
std::string storage_text(const ByteSet& bytes, const MemoryObject& object);

}  // namespace clshadow::host
