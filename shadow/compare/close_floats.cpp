#include "shadow/compare/close_floats.h"

#include <cstdint>

#include "shadow/model/blob.h"

// Sanitizers cannot run the resolver that picks a clone.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define CLSHADOW_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define CLSHADOW_VECTORIZED
#endif

namespace clshadow {
namespace {

// Neighbouring floats of one sign have neighbouring bit patterns. No branches, so that it
// vectorises.
template <class Bits, int FractionBits>
__attribute__((always_inline)) inline bool all_close(const char* a, const char* b, size_t count,
                                                     Bits ulps) {
  constexpr Bits kMagnitude = ~Bits{0} >> 1;
  constexpr Bits kSmallestNormal = Bits{1} << FractionBits;
  constexpr Bits kInfinity = kMagnitude & ~(kSmallestNormal - 1);
  Bits far = 0;
  for (size_t i = 0; i < count; ++i) {
    const Bits x = load<Bits>(a + i * sizeof(Bits));
    const Bits y = load<Bits>(b + i * sizeof(Bits));
    const Bits apart = x - y + ulps > 2 * ulps;
    const Bits special = (x & kMagnitude) - kSmallestNormal >= kInfinity - kSmallestNormal - ulps;
    far |= (apart | special) & static_cast<Bits>(x != y);
  }
  return far == 0;
}

}  // namespace

CLSHADOW_VECTORIZED bool all_close_floats(const char* a, const char* b, size_t count, int ulps) {
  return all_close<uint32_t, 23>(a, b, count, static_cast<uint32_t>(ulps));
}

CLSHADOW_VECTORIZED bool all_close_doubles(const char* a, const char* b, size_t count, int ulps) {
  return all_close<uint64_t, 52>(a, b, count, static_cast<uint64_t>(ulps));
}

}  // namespace clshadow
