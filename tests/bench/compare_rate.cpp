// Prints the rates, in GB/s, of memcmp, of comparing equal buffers, and of comparing floats that
// are all one ULP apart.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "shadow/compare/comparison.h"
#include "shadow/system/clock.h"

namespace {

using namespace clshadow;

constexpr size_t kFloats = size_t{64} << 20;

std::string_view bytes(const std::vector<float>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
}

// Zero if the comparison finds a difference, which also keeps it from being optimised away.
template <class Compare>
double best_rate(Compare are_alike) {
  double best = 0;
  for (int i = 0; i < 7; ++i) {
    const Clock::time_point start = Clock::now();
    if (!are_alike()) return 0;
    best = std::max(best, kFloats * sizeof(float) / since(start).count() / 1e9);
  }
  return best;
}

}  // namespace

int main() {
  std::vector<float> first(kFloats);
  for (size_t i = 0; i < kFloats; ++i) first[i] = static_cast<float>(i % 9973) + 0.1F;
  const std::vector<float> same = first;
  std::vector<float> close = first;
  for (float& value : close) value = std::nextafter(value, 0.0F);

  const View view{.size = bytes(first).size(), .type = scalar_type(Scalar::f32)};
  const auto alike = [&](const std::vector<float>& other) {
    return differing_values(view, bytes(first), bytes(other), {.ulps = 4}).empty();
  };
  std::printf("%.2f %.2f %.2f\n", best_rate([&] { return bytes(first) == bytes(same); }),
              best_rate([&] { return alike(same); }), best_rate([&] { return alike(close); }));
  return 0;
}
