#pragma once

#include <cstdint>
#include <random>

#include "shadow/system/clock.h"

namespace clshadow {

// Differs from run to run, and leaves the application's generators alone.
inline uint64_t random_below(uint64_t bound) {
  thread_local std::minstd_rand random(Clock::now().time_since_epoch().count());
  return std::uniform_int_distribution<uint64_t>(0, bound - 1)(random);
}

}  // namespace clshadow
