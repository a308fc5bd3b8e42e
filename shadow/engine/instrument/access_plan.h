#pragma once

#include "shadow/engine/instrument/provenance.h"

namespace clshadow::engine {

struct Access {
  llvm::Instruction* instruction;
  llvm::WeakTrackingVH pointer;
  uint32_t site;
  const Provenance::Targets* targets;
};

// Decides which accesses can take part in a race and so need a stamp, and notes on each object how
// it is used. A read needs none where nothing can write between the same barriers.
void plan_race_checks(Build& build, const std::vector<Access>& accesses);

// Comes after that.
void plan_alias_checks(Build& build, const std::vector<Access>& accesses);

// Kernels release a lock with a plain store, and wait for a flag with a volatile load. This makes
// those the atomics that they are meant as.
void adopt_plain_synchronization(Build& build);

// Whether two pointers are worked out in the same way from the same values.
bool is_same_address(const llvm::Value* a, const llvm::Value* b);

}  // namespace clshadow::engine
