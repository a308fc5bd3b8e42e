#pragma once

#include <vector>

#include "shadow/source/parse/syntax.h"

namespace clshadow {

// Where the variables that one line uses are computed, then where those lines' variables are, and
// so on. Lines that only take a constant or a work-item's id are left out.
std::vector<Place> feeding_places(const Syntax& syntax, const Place& place, size_t most);

}  // namespace clshadow
