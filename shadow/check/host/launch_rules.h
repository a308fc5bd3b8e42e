#pragma once

#include "shadow/check/host/command.h"

// The checks that need only one launch.
namespace clshadow::host {

void check_access_flags(Command& launch, HostServices& services);
void check_portability(const Command& launch, HostServices& services);

}  // namespace clshadow::host
