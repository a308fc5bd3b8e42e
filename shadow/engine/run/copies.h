#pragma once

#include "shadow/engine/run/group.h"

// Asynchronous copies. The first work-item to ask makes the copy for the whole group, and it counts
// as under way until the group has waited for it.
namespace clshadow::engine {

// When the group meets or ends, each work-item must have asked for the same copies.
void settle_copies(Group& group);
void finish_awaited_copies(Group& group, uint32_t site);
void require_no_pending_copy(Group& group);

}  // namespace clshadow::engine
