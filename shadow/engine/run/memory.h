#pragma once

#include "shadow/engine/run/races.h"

// Accesses by the kernel's own addresses, for the hooks.
namespace clshadow::engine {

inline Group& group_of(GroupState* state) { return *static_cast<Group*>(state); }
inline uint32_t current_actor(const Group& group) {
  return static_cast<uint32_t>(group.item->local_linear_id);
}

// Abandons the group unless the site may access these bytes.
Span locate(Group& group, uint64_t site, uint64_t address);
// Private variables are the current work-item's.
ObjectState state_of(const Group& group, uint32_t object);
// Checks for races, and gives unset bytes the bits of an open value.
void read_bytes(Group& group, uint64_t site, const Span& from, char* value);
// The same, but unset bytes stay unset unless they go to global memory, and so to the output.
void copy_bytes(Group& group, uint64_t read_site, const Span& from, const Span& to, uint32_t actor);

}  // namespace clshadow::engine
