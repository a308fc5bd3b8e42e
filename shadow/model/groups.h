#pragma once

#include "shadow/model/launch.h"

namespace clshadow {

// Groups in a launch, and work-items in a group, are numbered with x running fastest.
inline Triple group_at(uint64_t linear, const Triple& groups) {
  return {linear % groups[0], linear / groups[0] % groups[1], linear / groups[0] / groups[1]};
}

inline uint64_t linear_index(const Triple& group, const Triple& groups) {
  return (group[2] * groups[1] + group[1]) * groups[0] + group[0];
}

}  // namespace clshadow
