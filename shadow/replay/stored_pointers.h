#pragma once

#include "shadow/compare/view.h"
#include "shadow/source/analyse/kernel_facts.h"

namespace clshadow {

// The layer records all that a kernel might reach, since it cannot look into the memory. This drops
// the allocations that no pointer leads to, and the addresses if the kernel cannot tell them.
void keep_reachable(Capture& capture, const KernelFacts& facts);

// Adds views of what the kernel can reach and no argument's view holds. They have the types of the
// pointers that lead there, and are named after those.
void add_reached_views(std::vector<View>& views, const Launch& launch, const KernelFacts& facts);

}  // namespace clshadow
