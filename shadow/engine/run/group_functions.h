#pragma once

#include <span>

#include "shadow/engine/run/group.h"

namespace clshadow::engine {

// Gives its result to each of the work-items that wait at the site. They are a whole group or
// sub-group, in order.
void work_out_results(const Site& site, uint32_t site_number, std::span<Item> items);

}  // namespace clshadow::engine
