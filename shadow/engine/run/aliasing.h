#pragma once

#include <map>
#include <utility>

#include "shadow/engine/run/stamp.h"

namespace clshadow::engine {

struct Group;

// Sees a work-item read bytes that it wrote, in a way that a compiler may assume it does
// not: as another type, or through another argument than a `restrict` one.
class AliasWatch {
 public:
  void note(Group& group, uint64_t site, uint32_t object, uint64_t position);
  // Whether the last access that was noted broke a rule.
  bool take_breach() { return std::exchange(has_breach_, false); }

 private:
  bool has_breach_ = false;
  // What one work-item does between two barriers.
  Moment turn_;
  // By address, the site of its last write.
  std::map<uint64_t, uint32_t> writes_;
};

}  // namespace clshadow::engine
