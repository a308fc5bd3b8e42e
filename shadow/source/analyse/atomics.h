#pragma once

#include "shadow/source/analyse/kernel_facts.h"

namespace clshadow {

// Fills in the facts on how the kernel uses atomics.
void read_atomics(const Syntax& syntax, KernelFacts& facts);

}  // namespace clshadow
