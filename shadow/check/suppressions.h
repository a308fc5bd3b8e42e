#pragma once

#include "shadow/model/rule.h"

namespace clshadow {

// The finding's stacks must have been looked up.
bool suppresses(const Suppression& suppression, const Finding& finding);
// TOML for a suppression that hides this finding and little else.
std::string suppression_for(const Finding& finding);

}  // namespace clshadow
