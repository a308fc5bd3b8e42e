#pragma once

#include <array>
#include <climits>
#include <vector>

#include "shadow/compare/view.h"
#include "shadow/model/byte_set.h"

// A launch is run with three fillings of its unwritten bytes. A byte of output that is the same in
// all was written, one that is each filling in turn is only a copy, and any other was computed from
// them.
namespace clshadow::host {

inline constexpr size_t kFillings = 3;
// Integers get one more. It has 1 in each word, which is what a flag is compared with.
inline constexpr size_t kFillingOfOnes = kFillings;

// One set for each allocation.
using ByteSets = std::vector<ByteSet>;

// One for each bit of a byte. Packing a field fixes some bits of a byte and leaves the others.
template <class T>
using ByBit = std::array<T, CHAR_BIT>;

// Bits that are `fixed` keep their values.
Launch with_filling(Launch launch, const ByteSets& unwritten, const ByBit<ByteSets>& fixed,
                    size_t filling);
bool holds_first_filling(const Launch& launch, const ByteSets& unwritten);
// Whether the launch has plainly written all of these bytes. `after` may be empty.
bool changes_every_word(const Launch& launch, const Memory& after, const ByteSets& bytes);

struct PoisonEffect {
  ByteSets copied;
  ByteSets computed;
  // In those computed bytes whose other bits are still the filling's.
  ByBit<ByteSets> fixed;

  PoisonEffect() = default;
  explicit PoisonEffect(size_t allocations) : copied(allocations), computed(allocations) {
    fixed.fill(ByteSets(allocations));
  }
};

// `outputs` has one for each of the first two fillings, or of more. Padding holds no value,
// so it counts as copied whatever comes into it.
PoisonEffect effect_of(const std::vector<Memory>& outputs, const std::vector<View>& views);

// For a kernel whose output varies by itself: whether a word of `bytes` was updated and still shows
// the filling, as a sum does that began with it.
bool shows_through(std::string_view first_output, std::string_view second_output,
                   const ByteSet& bytes);

}  // namespace clshadow::host
