#pragma once

#include "shadow/diagnose/evidence.h"
#include "shadow/engine/audit.h"

// How findings name places and work-items.
namespace clshadow {

// "(3, 0)", or "3" for one dimension.
std::string coordinates(const Triple& values, uint32_t dimensions);
// "work-item (3, 0) of group (1, 2)", or its global id where the driver chose the groups.
std::string name_of(const WorkItem& who, const Range& range);
// Nothing for the whole group.
std::optional<Triple> global_id_of(const WorkItem& who, const Range& range);

}  // namespace clshadow
