#pragma once

#include "shadow/compare/comparison.h"
#include "shadow/source/analyse/kernel_facts.h"

namespace clshadow {

// One valid result of a launch, and what is known of the launch.
struct Baseline {
  const Comparison& comparison;
  const Memory& before;
  const Memory& reference;
  const KernelFacts& facts;
  // False if the source could not be read, so that no valid variation can be made.
  // The kernel can be rewritten to round otherwise and, if its order is open, to run in other
  // orders.
  bool can_vary = true;
  // The result may depend on the order of atomics.
  bool order_is_open = false;
};

}  // namespace clshadow
