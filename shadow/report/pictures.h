#pragma once

#include <string>

#include "shadow/model/finding.h"

// Figures for the HTML page, as inline SVG. Each is empty if there is nothing to draw.
namespace clshadow {

std::string work_group_map(const WorkGroups& groups, const Range& range);
std::string difference_map(const BufferDifference& buffer);

}  // namespace clshadow
