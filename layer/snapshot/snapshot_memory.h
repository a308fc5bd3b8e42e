#pragma once

#include "layer/snapshot/arena.h"
#include "layer/snapshot/staging.h"

namespace clshadow {

// Where snapshots are kept: on the host, and on a GPU until our thread has read them.
struct SnapshotMemory {
  SnapshotMemory(uint64_t limit, Reading how) : arena(limit), staging(how) {}

  // Frees what no snapshot is using. Returns whether any of that was on a device.
  bool release_idle() {
    arena.release_idle();
    return staging.release_idle();
  }

  Arena arena;
  Staging staging;
};

}  // namespace clshadow
