#pragma once

#include "shadow/engine/run/group.h"

namespace clshadow::engine {

enum class GroupEnd : uint8_t {
  finished,
  // A sighting or Group::gap says why, unless the whole run was stopped.
  abandoned,
  // Its work-items wait for another group. It can go on later.
  stalled,
};

// Gives the work-items of a group that has been started their turns, and holds their meetings.
GroupEnd run_group(Group& group);

}  // namespace clshadow::engine
