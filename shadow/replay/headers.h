#pragma once

#include "shadow/execute/engine.h"

namespace clshadow {

// Gives the launch a program whose headers are spliced into its source, which all later stages
// need. If the engine fails, the directives stay, and so the build fails by name. For one thread.
void splice_headers(Launch& launch, Engine& engine, Seconds limit);

}  // namespace clshadow
