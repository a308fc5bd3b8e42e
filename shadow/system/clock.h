#pragma once

#include <chrono>

namespace clshadow {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline Clock::time_point from_now(Seconds wait) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
}

inline Seconds since(Clock::time_point start) { return Clock::now() - start; }
inline Seconds until(Clock::time_point end) { return end - Clock::now(); }

}  // namespace clshadow
