#pragma once

#include "shadow/check/host/command.h"

namespace clshadow::host {

// Bytes that two commands both touch, where the outcome depends on which comes first.
struct Conflict {
  ByteSet bytes;
  // Each side, without its bytes.
  Access earlier;
  Access later;
};

// Asks what kernels really touch only if their source leaves a conflict possible.
std::optional<Conflict> conflict_between(Command& earlier, const Use& earlier_use, Command& later,
                                         const Use& later_use, HostServices& services);

}  // namespace clshadow::host
