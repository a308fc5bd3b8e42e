#pragma once

#include <string>
#include <vector>

#include "shadow/model/launch.h"

namespace clshadow {

// "all groups", "only the last group", "only groups on the edge x = 7". It speaks only of the
// groups that were examined.
std::string group_pattern(const std::vector<Triple>& ids, const Triple& groups, uint64_t examined);
// "only from local id 32 up", or nothing if the linear ids show no pattern.
std::string item_pattern(const std::vector<uint32_t>& items, const Triple& local);

}  // namespace clshadow
